"""The data files from which the report's episode page reads its turns and options."""

from pathlib import Path

import msgspec
import polars as pl
from polars import col

from mota_core.analysis.outputs import scan_table
from mota_core.analysis.tables import HERO_COLUMNS
from mota_core.report.page_files import write_data

_ACTION = ["level", "x", "y", "choice"]
OPTION_COLUMNS = [*_ACTION, "cost", "value", "value_max"]
TURN_COLUMNS = [
    *("turn", "actor", "kind", "target", *_ACTION, "hp_after", *HERO_COLUMNS),
    *("value_before", "value_before_max", "value_after", "value_after_max", "critical", "forced"),
    *("own_target", "own_x", "own_y", "own_value", "own_value_max", "reasoning"),
]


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


def write_episodes(outputs: Path, episodes: pl.DataFrame) -> None:
    """Write the turns and options of these episodes, which are consecutive in id order, to their data files."""
    within = col("episode").is_between(pl.lit(episodes["episode"][0]), pl.lit(episodes["episode"][-1]))
    decisions, options = (scan_table(outputs, name).filter(within) for name in ("decisions", "options"))
    lists = episodes.lazy().select("episode", "file")
    for name, rows, columns in ("turns", decisions, TURN_COLUMNS), ("options", options, ["turn", *OPTION_COLUMNS]):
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
        write_data(outputs / "report", f"episodes-{file}", data)
