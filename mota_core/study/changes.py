"""What differs between the tables of two runs."""

from collections import defaultdict
from pathlib import Path

import polars as pl

from mota_core.analysis.outputs import scan_table
from mota_core.analysis.schema import conform, empty

_FLOORS_SHOWN = 10
_FLOOR_FIELDS = ["floor_hash", "optimum", "upper_bound", "winning_sets"]
_EPISODE_FIELDS = [
    "floor_hash",
    "condition",
    "status",
    "outcome",
    "final_hp",
    "loss_turn",
    "last_winnable_turn",
    "interrupted",
]
# An old and a new row are the same floor if they agree in one of these sets of columns, which are tried in order.
# Files come before hashes, so an edited file is compared with its earlier version even if logs still hold the old map.
_SAME_FLOOR = [
    ("source", "floor_hash"),
    ("file_name", "floor_hash"),
    ("source",),
    ("file_name",),
    ("floor_hash",),
    ("floor", "rules", "start_hp"),
    ("floor",),
]
_DECISION_FIELDS = ["value_after", "value_after_max", "n_losing", "hp_short_after", "short_of"]


def compare(old: Path, new: Path) -> pl.DataFrame:
    """The `changes` table for two outputs folders."""
    floors = pair_floors(scan_table(old, "floors").collect(), scan_table(new, "floors").collect())
    episodes = [scan_table(folder, "episodes").collect() for folder in (old, new)]
    in_both = episodes[1].join(episodes[0], on="episode", how="semi")["episode", "floor"]
    turn = ["episode", "turn"]
    scans = [scan_table(folder, "decisions") for folder in (old, new)]
    turn_fields = _written_by_both(old, new, "decisions", _DECISION_FIELDS)
    decisions = [scan.select(*turn, *turn_fields).collect() for scan in scans]
    turns = _differences(decisions[0], decisions[1], turn, "turn", turn_fields)
    if _written_by_both(old, new, "mistakes", ["cause"]):
        causes = [scan_table(folder, "mistakes").select(*turn, "cause").collect() for folder in (old, new)]
        # A mistake that came or went already shows as a changed value.
        turns = turns.vstack(_differences(causes[0], causes[1], turn, "turn", ["cause"]).filter(field="cause"))
    episode_fields = _written_by_both(old, new, "episodes", _EPISODE_FIELDS)
    found = [
        _differences(*floors, ["pair"], "floor", _FLOOR_FIELDS),
        _differences(episodes[0], episodes[1], ["episode"], "episode", episode_fields),
        turns.drop("floor").join(in_both, on="episode"),
    ]
    return conform("changes", pl.concat([empty("changes"), *(conform("changes", frame) for frame in found)]))


def _written_by_both(old: Path, new: Path, table: str, fields: list[str]) -> list[str]:
    """A column that one run's release did not write has not changed."""
    paths = [folder / f"{table}.parquet" for folder in (old, new)]
    schemas = [pl.scan_parquet(path, glob=False).collect_schema() if path.is_file() else () for path in paths]
    return [field for field in fields if all(field in schema for schema in schemas)]


def pair_floors(old: pl.DataFrame, new: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Add a column `pair` to both tables, which is equal where two rows are the same floor.

    A row without a partner is dropped if the other run has a floor with its hash, as that floor neither came nor went.
    """
    file_name = pl.when(pl.col("source").is_not_null()).then("floor")
    old_rows, new_rows = (floors.with_columns(file_name=file_name).to_dicts() for floors in (old, new))
    partners: dict[int, int] = {}  # the old row for each new one
    for columns in _SAME_FLOOR:
        taken, waiting = set(partners.values()), defaultdict[tuple[object, ...], list[int]](list)
        for index, row in enumerate(old_rows):
            if index not in taken and row[columns[0]] is not None:
                waiting[tuple(row[column] for column in columns)].append(index)
        for index, row in enumerate(new_rows):
            if index not in partners and (candidates := waiting[tuple(row[column] for column in columns)]):
                partners[index] = candidates.pop(0)

    def numbered(floors: pl.DataFrame, pairs: list[int], others: pl.DataFrame) -> pl.DataFrame:
        is_paired = pl.col("pair").is_in(pl.Series(list(partners.values()), dtype=pl.Int64).implode())
        is_known = pl.col("floor_hash").is_in(others["floor_hash"].implode())
        return floors.with_columns(pair=pl.Series(pairs, dtype=pl.Int64)).filter(is_paired | ~is_known)

    new_pairs = [partners.get(index, len(old) + index) for index in range(len(new))]
    return numbered(old, list(range(len(old))), new), numbered(new, new_pairs, old)


def outdated_maps(floors: pl.DataFrame, episodes: pl.DataFrame) -> list[str]:
    """A warning for each floor file that differs from the map on which episodes with its name were judged."""
    files = floors.filter(pl.col("source").is_not_null(), pl.col("rules").is_null())
    files = files.filter(pl.col("floor").is_unique()).select("floor", file="source", file_hash="floor_hash")
    on_own_maps = episodes.filter(pl.col("rules").is_null()).join(files, on="floor")
    counts = on_own_maps.filter(pl.col("floor_hash") != pl.col("file_hash")).group_by("file").len().sort("file")
    lines = [
        f"{count} episodes were judged on the map in their logs, which differs from {file}; "
        "use_floor_files (--use-floor-files) judges them on the file"
        for file, count in counts.head(_FLOORS_SHOWN).rows()
    ]
    return lines + ([f"... and so on {len(counts) - len(lines)} more floors"] if len(counts) > len(lines) else [])


def _differences(old: pl.DataFrame, new: pl.DataFrame, keys: list[str], unit: str, fields: list[str]) -> pl.DataFrame:
    """One change for each field that differs. A row that only one side has is a change whose field is `unit`."""
    old, new = (frame.with_columns(present=pl.lit("present")) for frame in (old, new))
    joined = old.join(new, on=keys, how="full", coalesce=True, suffix="_new")
    if "floor" in old.columns:
        joined = joined.with_columns(floor=pl.coalesce("floor_new", "floor"))
    in_both = joined.filter(pl.col("present") == pl.col("present_new"))
    found = []
    for rows, field, column in [(joined, unit, "present"), *((in_both, field, field) for field in fields)]:
        before, after = pl.col(column), pl.col(f"{column}_new")
        differing = rows.filter(before.ne_missing(after))
        place = [name for name in ("floor", "episode", "turn") if name in differing]
        changed = differing.with_columns(field=pl.lit(field), old=before, new=after)
        found.append(conform("changes", changed.select(*place, "field", "old", "new")))
    return pl.concat(found)


def by_importance(changes: pl.DataFrame) -> pl.DataFrame:
    """Floors, then the outcomes of episodes, then their other results, and then turns."""
    levels = pl.col("turn").is_not_null(), pl.col("episode").is_not_null(), pl.col("field") != "outcome"
    return changes.sort(levels, maintain_order=True)


def summarise(changes: pl.DataFrame) -> list[str]:
    """The changes in a few lines, for the terminal."""
    if changes.is_empty():
        return ["No result changed."]
    lines = []
    for unit in ("floor", "episode"):
        rows = changes.filter(field=unit)
        if len(rows):
            lines.append(f"{unit}s: {rows['old'].null_count()} added, {rows['new'].null_count()} gone")
    others = changes.filter(~pl.col("field").is_in(["floor", "episode"]))
    counts = others.group_by("field").agg(pl.len(), pl.col("episode").drop_nulls().n_unique()).sort("field")
    lines += [f"{field}: {count} changed" + (f" in {n} episodes" if n else "") for field, count, n in counts.rows()]
    return [f"{len(changes)} changes:", *(f"  {line}" for line in lines)]
