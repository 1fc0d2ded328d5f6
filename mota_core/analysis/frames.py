"""Turns typed columns into polars frames."""

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

import numpy as np
import polars as pl

from mota_core.analysis.schema import SCHEMAS
from mota_core.game.episode import Cost
from mota_core.game.floor import Floor
from mota_core.game.pieces import Action
from mota_core.values.brackets import Partial

Column = Partial | np.ndarray | pl.Series


def series(column: Column) -> pl.Series:
    """What is missing becomes null."""
    if isinstance(column, Partial):
        return pl.Series(column.entries).scatter(np.flatnonzero(~column.known), None)
    return column if isinstance(column, pl.Series) else pl.Series(column)


def texts(values: Iterable[str | None]) -> pl.Series:
    return pl.Series(list(values), dtype=pl.String)


def cost_columns(costs: Sequence[Cost]) -> dict[str, pl.Series]:
    types = SCHEMAS["episodes"]
    return {name: pl.Series(list(map(attrgetter(name), costs)), dtype=types[name]) for name in Cost.__struct_fields__}


def frame(columns: Mapping[str, Column]) -> pl.DataFrame:
    return pl.DataFrame({name: series(column) for name, column in columns.items()})


class ActionColumns:
    """Describes nodes of one floor in the columns of an `Action`."""

    def __init__(self, floor: Floor) -> None:
        schema = {name: SCHEMAS["options"][name] for name in Action._fields}
        self._actions = pl.DataFrame([node.action for node in floor.nodes], schema, orient="row")

    def of(self, nodes: Column, prefix: str = "", leave_out: tuple[str, ...] = ()) -> dict[str, pl.Series]:
        rows = series(nodes)
        return {prefix + column.name: column.gather(rows) for column in self._actions if column.name not in leave_out}
