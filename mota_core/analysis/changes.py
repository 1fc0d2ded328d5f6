"""What differs between the tables of two runs."""

from pathlib import Path

import polars as pl

from mota_core.analysis.outputs import scan_table
from mota_core.analysis.schema import conform, empty

_FLOOR_FIELDS = ["floor_hash", "optimum", "upper_bound", "winning_sets"]
_EPISODE_FIELDS = ["floor_hash", "condition", "status", "outcome", "final_hp", "loss_turn", "last_winnable_turn"]
_DECISION_FIELDS = ["value_after", "value_after_max", "n_losing"]


def compare(old: Path, new: Path) -> pl.DataFrame:
    floors = _pair_floors(scan_table(old, "floors").collect(), scan_table(new, "floors").collect())
    episodes = [scan_table(folder, "episodes").collect() for folder in (old, new)]
    decisions = [scan_table(folder, "decisions").select("episode", "turn", *_DECISION_FIELDS) for folder in (old, new)]
    in_both = episodes[1].join(episodes[0], on="episode", how="semi")["episode", "floor"]
    turns = _differences(decisions[0].collect(), decisions[1].collect(), ["episode", "turn"], "turn", _DECISION_FIELDS)
    found = [
        _differences(*floors, ["pair"], "floor", _FLOOR_FIELDS),
        _differences(episodes[0], episodes[1], ["episode"], "episode", _EPISODE_FIELDS),
        turns.drop("floor").join(in_both, on="episode"),
    ]
    return conform("changes", pl.concat([empty("changes"), *(conform("changes", frame) for frame in found)]))


def _pair_floors(old: pl.DataFrame, new: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A floor is the same by its hash, or else, as after an edit, by its name."""

    def paired(floors: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
        kept = pl.col("floor_hash").is_in(others["floor_hash"].implode())
        place = pl.col("source").is_null().rank("ordinal").over("floor", kept)
        return floors.with_columns(pair=pl.when(kept).then("floor_hash").otherwise(pl.format("{} {}", "floor", place)))

    return paired(old, new), paired(new, old)


def _differences(old: pl.DataFrame, new: pl.DataFrame, keys: list[str], what: str, fields: list[str]) -> pl.DataFrame:
    """A row for each field that differs, and one with the field `what` for each row that only one side has."""
    old, new = (frame.with_columns(present=pl.lit("present")) for frame in (old, new))
    joined = old.join(new, on=keys, how="full", coalesce=True, suffix="_new")
    if "floor" in old.columns:
        joined = joined.with_columns(floor=pl.coalesce("floor_new", "floor"))
    in_both = joined.filter(pl.col("present") == pl.col("present_new"))
    found = []
    for rows, field, column in [(joined, what, "present"), *((in_both, field, field) for field in fields)]:
        before, after = pl.col(column), pl.col(f"{column}_new")
        differing = rows.filter(before.ne_missing(after))
        found.append(conform("changes", differing.with_columns(field=pl.lit(field), old=before, new=after)))
    return pl.concat(found)


def summarise(changes: pl.DataFrame) -> list[str]:
    """A few lines for people."""
    if changes.is_empty():
        return ["No result changed."]
    lines = []
    for what in ("floor", "episode"):
        rows = changes.filter(field=what)
        if len(rows):
            lines.append(f"{what}s: {rows['old'].null_count()} added, {rows['new'].null_count()} gone")
    optima = changes.filter(field="optimum")
    lines += [
        f"optimum of {f}: {old or 'no win'} -> {new or 'no win'}"
        for f, old, new in optima["floor", "old", "new"].head(10).rows()
    ]
    others = changes.filter(~pl.col("field").is_in(["floor", "episode"]))
    counts = others.group_by("field").agg(pl.len(), pl.col("episode").drop_nulls().n_unique()).sort("field")
    lines += [f"{field}: {count} changed" + (f" in {n} episodes" if n else "") for field, count, n in counts.rows()]
    return [f"{len(changes)} changes:", *(f"  {line}" for line in lines)]
