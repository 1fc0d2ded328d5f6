"""Tries the keys that group, compare and pair episodes on their labels alone, so that a fault shows before judging."""

from collections.abc import Mapping, Sequence

import polars as pl

from mota_core.analysis.schema import from_rows
from mota_core.formats.logs.result_files import Run
from mota_core.study import derived
from mota_core.study.corpus import Corpus
from mota_core.study.pairing import find_pairs


def check_keys(
    labelled: Sequence[Mapping[str, object]],
    runs: Sequence[Run],
    group_by: Sequence[str],
    compare: str | None,
    pair_by: Sequence[str],
) -> None:
    """Raises `InputError` as the tables would. Each of `labelled` has columns of `episodes`, and its id as `logged`."""
    episodes = from_rows("episodes", ({key: row[key] for key in row if key != "logged"} for row in labelled))
    ids = pl.DataFrame(labelled, {"logged": pl.String, "episode": pl.String})
    conditions = derived.with_own_labels(derived.conditions(runs, ids), episodes)
    tables = {"episodes": derived.with_conditions(episodes, conditions), "conditions": conditions}
    find_pairs(Corpus(tables, group_by, compare, pair_by))
