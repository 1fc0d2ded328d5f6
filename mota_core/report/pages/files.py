"""Writes a page and its data. The data is in script files, because a page on disk can load scripts but not JSON."""

from pathlib import Path

import msgspec

from mota_core.report.figures import tiles

ASSETS = Path(__file__).with_name("assets")


def page(heading: str, scripts: list[str], data: str) -> str:
    """A page with the tile shapes, the scripts and their style sheets inlined. `data` is HTML to put before them."""
    scripts = ["dom.js", "map.js", *scripts]
    styles = [ASSETS / "style.css", *((ASSETS / name).with_suffix(".css") for name in scripts)]
    parts = {
        "heading": heading,
        "style": "\n".join(path.read_text(encoding="utf-8") for path in styles if path.exists()),
        "tiles": tiles.shapes(),
        "script": "\n".join((ASSETS / name).read_text(encoding="utf-8") for name in scripts),
    }
    return (ASSETS / "page.html").read_text(encoding="utf-8").format(data=data, **parts)


def write_data(folder: Path, name: str, value: object) -> None:
    (folder / "data" / f"{name}.js").write_bytes(b'receive("%b", %b);\n' % (name.encode(), msgspec.json.encode(value)))
