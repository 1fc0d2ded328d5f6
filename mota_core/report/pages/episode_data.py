"""The data files from which the report's episode page reads its turns, options, mistakes and lines."""

from pathlib import Path

import msgspec
import polars as pl
from polars import col

from mota_core.analysis.outputs import scan_table
from mota_core.analysis.tables import HERO_COLUMNS
from mota_core.jit.fingerprint import digest
from mota_core.report.pages.files import write_data

_TURNS_PER_FILE, _TURNS_AT_ONCE = 2_000, 80_000  # the first is a mean
_ACTION = ["level", "x", "y", "choice"]
OPTION_COLUMNS = [*_ACTION, "cost", "value", "value_max", "hp_short"]
TURN_COLUMNS = [
    *("turn", "actor", "kind", "target", *_ACTION, "hp_after", *HERO_COLUMNS),
    *("value_before", "value_before_max", "value_after", "value_after_max", "critical", "forced"),
    *("hp_short_before", "hp_short_after", "short_of"),
    *("own_target", "own_level", "own_x", "own_y", "own_value", "own_value_max", "reasoning"),
]
# episode.js reads these by position, as MISTAKE_FIELDS and STEP_FIELDS. A step's choice follows its numbers.
_MISTAKE_COLUMNS = ["turn", "severity", "cause", "explanation"]
_STEP_NUMBERS = ["level", "x", "y", "hp_change", "hp_after"]
EPISODE_SCRIPTS = [
    f"{name}.js" for name in ("position", "verdict", "summary", "stepper", "board", "lines", "curve", "episode")
]


def _json_text(name: str) -> pl.Expr:
    # Polars encodes only structs as JSON, so a string is encoded as {"s":...} and the wrapping is cut off.
    return pl.struct(s=name).struct.json_encode().str.slice(5).str.strip_suffix("}")


def _json_rows(rows: pl.LazyFrame, columns: list[str]) -> pl.Expr:
    """Each row as the text of a JSON array. Polars builds it, because a Python loop is too slow for large runs."""
    schema = rows.collect_schema()
    cells = (
        _json_text(name) if schema[name] == pl.String else col(name).cast(pl.String).fill_null("null")
        for name in columns
    )
    return pl.format("[{}]", pl.concat_str(cells, separator=","))


def _encoded(rows: pl.LazyFrame, columns: list[str]) -> pl.LazyFrame:
    return rows.select("episode", row=_json_rows(rows, columns))


def _encoded_lines(steps: pl.LazyFrame) -> pl.LazyFrame:
    """One row for each line: its turn, its name and its steps. Few steps have a choice, so a null one is left out."""
    choices = steps.select("choice").drop_nulls().unique().with_columns(quoted=_json_text("choice"))
    step = pl.concat_str(*_STEP_NUMBERS, "quoted", separator=",", ignore_nulls=True)
    rows = steps.join(choices, on="choice", how="left", maintain_order="left").with_columns(row=step)
    lines = rows.group_by("episode", "turn", "line", maintain_order=True).agg(col("row").str.join("],["))
    return lines.select("episode", row=pl.format('[{},"{}",[[{}]]]', "turn", "line", "row"))


def with_files(episodes: pl.DataFrame) -> pl.DataFrame:
    """Add the name of each episode's data file. Whether a file begins at an episode depends on that episode alone, so
    a new one changes only the file that it lands in.
    """
    names = list[str]()
    for episode, turns in episodes["episode", "turns"].rows():
        mark = digest(episode)
        names.append(names[-1] if names and int(mark, 16) % _TURNS_PER_FILE > turns else mark)
    return episodes.with_columns(file=pl.Series(names, dtype=pl.String))


def write_episodes(outputs: Path, episodes: pl.DataFrame) -> None:
    """Write the data files of these episodes, which are in id order."""
    up_to_end_of_file = episodes.with_columns(so_far=col("turns").cum_sum()).select(col("so_far").max().over("file"))
    for _, some in episodes.group_by(up_to_end_of_file.to_series() // _TURNS_AT_ONCE):
        _write_files(outputs, some)


def _write_files(outputs: Path, episodes: pl.DataFrame) -> None:
    within = col("episode").is_between(pl.lit(episodes["episode"][0]), pl.lit(episodes["episode"][-1]))

    def scan(name: str) -> pl.LazyFrame:
        return scan_table(outputs, name).filter(within, col("episode").is_in(episodes["episode"].implode()))

    parts = {
        "turns": _encoded(scan("decisions"), TURN_COLUMNS),
        "options": _encoded(scan("options"), ["turn", *OPTION_COLUMNS]),
        "mistakes": _encoded(scan("mistakes"), _MISTAKE_COLUMNS),
        "lines": _encoded_lines(scan("lines")),
    }
    lists = episodes.lazy().select("episode", "file")
    for name, rows in parts.items():
        joined = rows.group_by("episode").agg(col("row").str.join(",").alias(name))
        lists = lists.join(joined, on="episode", how="left", maintain_order="left")
    for (file,), in_file in lists.fill_null("").collect().group_by("file"):
        data = [
            [episode, *(msgspec.Raw(f"[{rows}]") for rows in encoded)]
            for episode, *encoded in in_file.select("episode", *parts).rows()
        ]
        write_data(outputs / "report", f"episodes-{file}", data)
