"""JavaScript text to syntax trees, and literals to Python values. Nothing is ever run."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

from mota_core.game.errors import InputError

if TYPE_CHECKING:
    import tree_sitter

Syntax: TypeAlias = "tree_sitter.Node"
MAX_NESTING, MAX_SCRIPT_CHARACTERS = 100, 100_000
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_ESCAPE = re.compile(r"\\(?:u\{(0*(?:10|[0-9a-fA-F])?[0-9a-fA-F]{1,4})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([\s\S]))")


def unsupported(message: str) -> InputError:
    return InputError(message, "unsupported")


@cache
def _language() -> "tree_sitter.Language":
    # Imported here, so that a command which reads no tower does not wait for it.
    import tree_sitter
    import tree_sitter_javascript

    return tree_sitter.Language(tree_sitter_javascript.language())


def text_of(node: Syntax) -> str:
    return (node.text or b"").decode(errors="replace")


def quoted(node: Syntax) -> str:
    return repr(text_of(node)[:80])


def parts(node: Syntax) -> list[Syntax]:
    return [child for child in node.named_children if child.type != "comment"]


def part(node: Syntax, name: str) -> Syntax:
    if (child := node.child_by_field_name(name)) is None:
        raise unsupported(f"{quoted(node)} is not understood")
    return child


def unwrapped(node: Syntax) -> Syntax:
    while node.type == "parenthesized_expression":
        node = parts(node)[0]
    return node


def _statements(source: str) -> list[Syntax]:
    import tree_sitter

    data = re.sub(r"\r\n?", "\n", source).encode(errors="replace")
    root = tree_sitter.Parser(_language()).parse(data).root_node
    if root.has_error:
        while inner := next((child for child in root.children if child.has_error), None):
            root = inner
        # A file that is cut short is one long error, of which only the end is wrong.
        line = data.count(b"\n", 0, root.end_byte) + 1
        raise InputError(f"line {line}: not valid JavaScript")
    layer = [root]
    for _ in range(MAX_NESTING):
        layer = [child for node in layer for child in node.named_children]
    if layer:
        raise InputError(f"nested deeper than the limit of {MAX_NESTING} levels", "too_large")
    return [statement for statement in parts(root) if statement.type != "empty_statement"]


@lru_cache(maxsize=1024)
def parse_script(source: str) -> tuple[Syntax, ...]:
    if len(source) > MAX_SCRIPT_CHARACTERS:
        raise InputError(f"a script is longer than the limit of {MAX_SCRIPT_CHARACTERS:,} characters", "too_large")
    try:
        return tuple(_statements(source))
    except InputError as error:
        raise InputError(f"the script {source[:40]!r}, {error}", error.code) from None


def parse_expression(source: str) -> Syntax:
    statements = parse_script(f"({source.rstrip().removesuffix(';')}\n)")
    if len(statements) != 1 or parts(statements[0])[0].type != "parenthesized_expression":
        raise unsupported(f"{source[:80]!r} is not one expression")
    return unwrapped(parts(statements[0])[0])


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2] or escape[3]
    return chr(int(code, 16)) if code else _ESCAPES.get(escape[4], escape[4])


def _number(node: Syntax) -> int | float:
    text = text_of(node)
    if re.fullmatch(r"0|[1-9]\d{0,17}|0[xX][0-9a-fA-F]{1,13}", text):
        return int(text, 0)
    if re.fullmatch(r"(0|[1-9]\d*)?(\.\d*)?([eE][-+]?\d+)?", text) and float(text) < float("inf"):
        return float(text)
    raise unsupported(f"the number {quoted(node)} is not understood")


def literal(node: Syntax) -> Any:
    kind = node.type
    if kind == "number":
        return _number(node)
    if kind == "array":
        # A comma that follows no element leaves a hole, which would shift what comes after it.
        marks = [child.type for child in node.children if child.type != "comment"]
        if "," not in marks[1::2]:
            return [literal(child) for child in parts(node)]
    elif kind == "object" and all(pair.type == "pair" for pair in parts(node)):
        return {property_name(part(pair, "key")): literal(part(pair, "value")) for pair in parts(node)}
    elif kind in ("string", "template_string") and all(piece.type != "template_substitution" for piece in parts(node)):
        # An escape may be half of a surrogate pair. Encoding and decoding again joins the halves.
        halves = _ESCAPE.sub(_unescaped, text_of(node)[1:-1])
        return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    elif kind in _CONSTANTS:
        return _CONSTANTS[kind]
    elif kind == "unary_expression" and part(node, "operator").type == "-" and part(node, "argument").type == "number":
        return -_number(part(node, "argument"))
    raise unsupported(f"{quoted(node)} is not a plain value")


def property_name(node: Syntax) -> str:
    return text_of(node) if node.type == "property_identifier" else str(literal(node))


def is_blank(source: str) -> bool:
    return not source.lstrip().startswith("{") and not _statements(source)


def assigned_node(source: str) -> Syntax:
    """The value in a data file, which holds either one assignment or the value alone."""
    statements = _statements(f"x = {source}" if source.lstrip().startswith("{") else source)
    statements = [statement for statement in statements if text_of(statement).strip("\"';") != "use strict"]
    inner = parts(statements[0]) if len(statements) == 1 else []
    side = {"variable_declarator": "value", "assignment_expression": "right"}.get(inner[0].type) if inner else None
    if not side or len(inner) > 1:
        raise InputError("not part of a mota-js project: it must be one assignment of a plain value")
    return unwrapped(part(inner[0], side))
