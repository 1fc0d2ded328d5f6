"""Lays out the table `grid_cells` for a page: a row for each agent, and a column for each floor."""

from collections.abc import Callable, Iterable
from typing import Any

import polars as pl

from mota_core.game.wording import describe_bracket
from mota_core.study.registry import STUDY_TABLES

_DASH = "—"
_TOP_ROW = "Exact optimum (HP)"


def grid(cells: pl.DataFrame, cell: Callable[[dict[str, Any]], str] | None = None) -> pl.DataFrame:
    """All cells are text. The first column names the agent by the group keys other than the floor.

    `cell` gives the text for a row of `cells`, in place of its numbers.
    """
    own = {column.name for column in STUDY_TABLES["grid_cells"].columns}
    # A key that no episode has says nothing.
    keys = [key for key in cells.columns if key not in own and cells[key].count()]
    agents = cells.select(keys).unique().sort(keys).rows() if keys else [()] * (not cells.is_empty())
    labels = [", ".join(_DASH if part is None else str(part) for part in agent) or "all episodes" for agent in agents]
    names, columns = [", ".join(keys) or "agent"], [[_TOP_ROW, *labels]]
    for (floor, _), rows in cells.sort("floor").group_by("floor", "floor_hash", maintain_order=True):
        texts = {tuple(row[key] for key in keys): (cell or _cell)(row) for row in rows.to_dicts()}
        names.append(str(floor))
        columns.append([_optimum(*rows["optimum", "upper_bound"].row(0)), *(texts.get(a, _DASH) for a in agents)])
    return pl.DataFrame(dict(zip(_distinct(names), columns, strict=True)))


def _optimum(optimum: int | None, upper_bound: int) -> str:
    return describe_bracket(optimum, upper_bound, "no win") if optimum or upper_bound == 0 else _DASH


def _cell(row: dict[str, Any]) -> str:
    ratio = None if row["mean_hp_ratio"] is None else f"({row['mean_hp_ratio']:.2f})"
    deaths = f"†{row['deaths']}" if row["deaths"] else None
    diverged = f"‡{row['diverged']}" if row["diverged"] else None
    return " ".join(filter(None, [f"{row['wins']}/{row['episodes']}", ratio, deaths, diverged, row["highest_floor"]]))


def _distinct(names: Iterable[str]) -> list[str]:
    """A floor may be called `agent`, or by a name that polars would read as a pattern of columns."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken or name in ("", "*") or (name.startswith("^") and name.endswith("$")):
            name += " (floor)"
        taken[name] = None
    return list(taken)
