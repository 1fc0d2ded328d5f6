"""Which parts of `functions.js` and `plugins.js` are known to leave play as it is."""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from mota_core.formats.mota_js.javascript import Syntax, assigned_node, is_blank, part, parts, property_name, text_of
from mota_core.formats.mota_js.scripts import commands_of_function
from mota_core.game.errors import InputError

FILES = ("functions.js", "plugins.js")
# The other entries of functions.js are the rules themselves, so even an empty one changes play.
_OPTIONAL_HOOKS = {"drawAbout", "drawStatistics", "drawStatusBar", "onStatusBarClick", "onKeyUp", "parallelDo"}
_SWITCHED_OFF = re.compile(r"(var|let|const)__enable=false;?if\(!__enable\)(return;|\{return;?\})")


@cache
def _stock() -> set[str]:
    lines = Path(__file__).with_name("stock_code.txt").read_text().splitlines()
    return {word for line in lines if not line.startswith("#") for word in line.split()}


def _shape(node: Syntax) -> str:
    inner = [_shape(child) for child in node.children if child.type not in ("comment", ";")]
    return f"({node.type} {' '.join(inner)})" if node.children else repr(text_of(node))


def fingerprint(name: str, node: Syntax) -> str:
    """Comments and spacing do not count, because the editor rewrites them on saving."""
    return hashlib.sha256(f"{name} {_shape(node)}".encode()).hexdigest()[:16]


def entries(node: Syntax, name: str = "") -> Iterator[tuple[str, Syntax]]:
    """Each function of a file, under a name such as `enemys.getDamageInfo`."""
    if node.type != "object" or any(pair.type != "pair" for pair in parts(node)):
        yield name, node
        return
    for pair in parts(node):
        yield from entries(part(pair, "value"), f"{name}.{property_name(part(pair, 'key'))}".removeprefix("."))


def _does_nothing_to_play(node: Syntax) -> bool:
    if node.type != "function_expression" or any(p.type != "identifier" for p in parts(part(node, "parameters"))):
        return False
    body = part(node, "body")
    opening = "".join("".join(text_of(statement).split()) for statement in parts(body)[:2])
    return bool(_SWITCHED_OFF.fullmatch(opening)) or not commands_of_function(f"function () {text_of(body)}")


def unrecognised(file: str, source: str) -> str | None:
    """Why the file might change play, or None if it cannot."""
    try:
        names = [
            name or "its value"
            for name, node in (() if is_blank(source) else entries(assigned_node(source)))
            if fingerprint(name, node) not in _stock()
            and not (
                (file == "plugins.js" or name.rpartition(".")[2] in _OPTIONAL_HOOKS) and _does_nothing_to_play(node)
            )
        ]
    except InputError as error:
        return str(error)
    more = f" and {len(names) - 5} more" if len(names) > 5 else ""
    return f"{', '.join(name[:60] for name in names[:5])}{more} could change play" if names else None
