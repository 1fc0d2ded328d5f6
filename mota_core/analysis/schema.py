"""The columns and the row order of each table. docs/tables.md says what they mean."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

FORMAT_VERSION = "1"

_TEXT = (
    "episode source floor floor_hash agent condition settings status outcome actor kind choice target code message "
    "best_choice best_target own_target reasoning arm error field old new state rules highest_floor ending loss_reason"
)
_FLAGS = "exact critical forced is_loss_point lethal chosen scratch interrupted routine"
_TYPES = {
    **dict.fromkeys(_TEXT.split(), pl.String),
    **dict.fromkeys(_FLAGS.split(), pl.Boolean),
    "hp_ratio": pl.Float64,
}
HERO_COLUMNS = [f"{name}_after" for name in ("atk", "def", "mdef", "gold", "exp", "yellow", "blue", "red", "green")]
_DECISION = (
    "episode turn actor kind level x y choice target hp_before hp_after value_before value_after value_after_max exact "
    "regret n_options n_losing critical forced is_loss_point cost value_before_max state "
    "best_level best_x best_y best_choice best_target best_value own_level own_x own_y own_target own_value "
    f"own_value_max {' '.join(HERO_COLUMNS)} reasoning"
)
_COLUMNS = {
    "floors": "floor floor_hash optimum upper_bound exact winning_sets start_hp source rules",
    "routes": "floor floor_hash step kind level x y cost n_options n_losing critical forced choice target hp_after",
    "episodes": "episode source floor floor_hash agent condition status diverged_turn outcome final_hp hp_ratio "
    "loss_turn last_winnable_turn first_lost_turn turns regret settings rules highest_level highest_floor ending "
    "loss_reason interrupted",
    "decisions": f"{_DECISION} routine",
    "options": "episode turn kind level x y choice target cost lethal value value_max chosen",
    "loss_points": f"{_DECISION} floor floor_hash agent earlier_regret",
    "problems": "source episode turn code message",
    "conditions": "source run condition episode status floor agent arm error scratch settings",
    "changes": "floor episode turn field old new",
}
SCHEMAS = {name: pl.Schema({c: _TYPES.get(c, pl.Int64) for c in columns.split()}) for name, columns in _COLUMNS.items()}
# The columns that the first release did not write.
LATER_COLUMNS = {"episodes": {"interrupted"}, "decisions": {"routine"}}
ORDER = {
    "floors": ["floor", "floor_hash"],
    "routes": ["floor", "floor_hash", "step"],
    "episodes": ["episode"],
    "decisions": ["episode", "turn"],
    "options": ["episode", "turn"],  # and within a turn by level, x and y
    "loss_points": ["episode"],
    "problems": ["source", "episode", "turn", "code", "message"],
    "conditions": ["source", "run"],
    "changes": ["floor", "episode", "turn", "field"],
}


def conform(name: str, frame: pl.DataFrame) -> pl.DataFrame:
    """The table's columns, types and row order. Columns that `frame` lacks are null."""
    columns = (pl.col(c) if c in frame.columns else pl.lit(None) for c in SCHEMAS[name])
    typed = (column.cast(kind).alias(c) for column, (c, kind) in zip(columns, SCHEMAS[name].items(), strict=True))
    return frame.with_columns(typed).select(SCHEMAS[name].names()).sort(ORDER[name], maintain_order=True)


def from_rows(name: str, rows: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    return conform(name, pl.DataFrame(list(rows), schema=SCHEMAS[name]))


def empty(name: str) -> pl.DataFrame:
    return pl.DataFrame(schema=SCHEMAS[name])
