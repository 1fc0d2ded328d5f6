"""Writes the HTML report. Its data is in script files, because a page on disk can load scripts but not JSON."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import msgspec
import polars as pl
from polars import col

from mota_core.analysis.outputs import scan_table
from mota_core.analysis.tables import HERO_COLUMNS
from mota_core.game.floor import Floor
from mota_core.report import tiles
from mota_core.report.filenames import floor_file_names
from mota_core.report.readable import as_text
from mota_core.report.tiles import ASSETS
from mota_core.study.registry import STUDY_TABLES

_TURNS_PER_FILE, _FILES_AT_ONCE = 2_000, 40
_ROWS_SHOWN = 2_000
_ACTION = ["level", "x", "y", "choice"]
_OPTION = [*_ACTION, "cost", "value", "value_max"]
_TURN = [
    *("turn", "actor", "kind", "target", *_ACTION, "hp_after", *HERO_COLUMNS),
    *("value_before", "value_before_max", "value_after", "value_after_max", "critical", "forced"),
    *("own_target", "own_x", "own_y", "own_value", "own_value_max", "reasoning"),
]


def page(heading: str, scripts: list[str], data: str) -> str:
    """A page with the style, the tile shapes and the scripts inlined. `data` is HTML to put before the scripts."""
    parts = {
        "heading": heading,
        "style": (ASSETS / "style.css").read_text(encoding="utf-8"),
        "tiles": tiles.shapes(),
        "script": "\n".join((ASSETS / name).read_text(encoding="utf-8") for name in ["dom.js", "map.js", *scripts]),
    }
    return (ASSETS / "page.html").read_text(encoding="utf-8").format(data=data, **parts)


def _table_json(table: pl.DataFrame) -> dict[str, Any]:
    """The first rows for each floor, as text. Each row's floor hash comes too, so a floor's page can pick its rows."""
    shown = table.filter(pl.int_range(pl.len()).over("floor_hash" if "floor_hash" in table else 0) < _ROWS_SHOWN)
    floors = shown["floor_hash"].to_list() if "floor_hash" in table else None
    return as_text(shown)._asdict() | {"floors": floors, "total": len(table)}


def write_report(
    outputs: Path, floors: Mapping[str, Floor], tables: Mapping[str, pl.DataFrame], figures: Collection[str]
) -> None:
    folder = outputs / "report"
    (folder / "data").mkdir(parents=True, exist_ok=True)
    episodes = scan_table(outputs, "episodes").drop("settings").collect()
    episodes = episodes.with_columns(file=(col("turns") + 1).cum_sum() // _TURNS_PER_FILE)
    names = floor_file_names(tables["floors"])
    shown = {name: table for name, table in tables.items() if STUDY_TABLES[name].heading}
    shown |= {name: scan_table(outputs, name).collect() for name in ("problems", "changes")}
    overview = {
        "floors": [row | {"file": names[row["floor_hash"]]} for row in tables["floors"].to_dicts()],
        "episodes": {"columns": episodes.columns, "rows": episodes.rows()},
        "tables": {name: _table_json(table) for name, table in shown.items()},
        "headings": {name: entry.heading for name, entry in STUDY_TABLES.items() if entry.heading},
        "figures": sorted(figures),
        "turnColumns": _TURN,
        "optionColumns": _OPTION,
    }
    _write_data(folder, "overview", overview)
    for key, floor in floors.items():
        _write_data(folder, f"floor-{key}", tiles.floor_json(floor))
    for _, batch in episodes.group_by(col("file") // _FILES_AT_ONCE):
        _write_episodes(outputs, batch)
    html = page("mota-core report", ["lists.js", "curve.js", "episode.js", "report.js"], "")
    (folder / "index.html").write_text(html, encoding="utf-8")


def _write_data(folder: Path, name: str, value: object) -> None:
    (folder / "data" / f"{name}.js").write_bytes(b'receive("%b", %b);\n' % (name.encode(), msgspec.json.encode(value)))


def _json_rows(rows: pl.LazyFrame, columns: list[str]) -> pl.Expr:
    """Each row as the text of a JSON array. Polars builds it, because a Python loop is too slow for large runs."""
    schema = rows.collect_schema()
    # Polars encodes only structs as JSON, so a string is encoded as {"s":...} and the wrapping is cut off.
    cells = (
        pl.struct(s=name).struct.json_encode().str.slice(5).str.strip_suffix("}")
        if schema[name] == pl.String
        else col(name).cast(pl.String).fill_null("null")
        for name in columns
    )
    return pl.format("[{}]", pl.concat_str(cells, separator=","))


def _write_episodes(outputs: Path, episodes: pl.DataFrame) -> None:
    """Write the turns and options of these episodes, which are consecutive in id order, to their data files."""
    within = col("episode").is_between(pl.lit(episodes["episode"][0]), pl.lit(episodes["episode"][-1]))
    decisions, options = (scan_table(outputs, name).filter(within) for name in ("decisions", "options"))
    lists = episodes.lazy().select("episode", "file")
    for name, rows, columns in ("turns", decisions, _TURN), ("options", options, ["turn", *_OPTION]):
        encoded = rows.select("episode", _json_rows(rows, columns).alias(name))
        lists = lists.join(
            encoded.group_by("episode").agg(col(name).str.join(",")), on="episode", how="left", maintain_order="left"
        )
    for (file,), in_file in lists.fill_null("").collect().group_by("file"):
        encoded_rows = in_file["episode", "turns", "options"].rows()
        data = [
            [episode, msgspec.Raw(f"[{turns}]"), msgspec.Raw(f"[{options}]")]
            for episode, turns, options in encoded_rows
        ]
        _write_data(outputs / "report", f"episodes-{file}", data)
