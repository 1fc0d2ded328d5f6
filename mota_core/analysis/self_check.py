"""What must hold of any judged rows, whatever the rules. A breach is a fault of the solver, so nothing is reported."""

from collections.abc import Mapping

import polars as pl
from polars import col

from mota_core.analysis.schema import Judgement
from mota_core.game.errors import SolverError

_BEFORE, _AFTER = col("value_before").fill_null(0), col("value_after").fill_null(0)
_OF_TURNS = {
    "a value is above its own bound": (col("value_before_max") < _BEFORE) | (col("value_after_max") < _AFTER),
    "the regret is negative": (col("value_before_max") < _AFTER) | (col("regret") < 0),
    "the state's value is not the best of its options": (col("best") > col("value_before_max"))
    | (col("best_max") < _BEFORE),
}


def check_judgement(rows: Judgement, upper_bounds: Mapping[str, int]) -> None:
    """`upper_bounds` has each floor's, by its hash. Raises `SolverError`."""
    turn = "episode", "turn"
    options = rows.options.lazy().group_by(turn).agg(best=col("value").max(), best_max=col("value_max").max())
    turns = rows.decisions.lazy().join(options, on=turn, how="left")
    breach = pl.coalesce(pl.when(fails).then(pl.lit(what)) for what, fails in _OF_TURNS.items()).alias("breach")
    for episode, number, what in turns.select(*turn, breach).drop_nulls().head(1).collect().rows():
        raise SolverError(f"at turn {number} of {episode}, {what}")
    for episode, floor_hash, final_hp in rows.episodes.filter(outcome="won")[
        "episode", "floor_hash", "final_hp"
    ].rows():
        if final_hp > upper_bounds[floor_hash]:
            raise SolverError(f"{episode} wins with {final_hp} HP, above the optimum of {upper_bounds[floor_hash]}")
