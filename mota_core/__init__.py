"""Exact values for Magic Tower. docs/python.md describes the public names, which are the ones listed here."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mota_core.agents.play import play as play
    from mota_core.design.check import check as check
    from mota_core.design.convert import load_turn as load_turn
    from mota_core.design.convert import save_floor as save_floor
    from mota_core.design.generate import generate as generate
    from mota_core.formats.floors.load import load_floor as load_floor
    from mota_core.game.errors import IllegalActionError as IllegalActionError
    from mota_core.game.errors import InputError as InputError
    from mota_core.game.floor import Floor as Floor
    from mota_core.game.pieces import Action as Action
    from mota_core.report.explore import explore as explore
    from mota_core.solver.solve import Solution as Solution
    from mota_core.solver.solve import solve as solve
    from mota_core.solver.state import State as State
    from mota_core.solver.state import start as start
    from mota_core.solver.sweep import sweep as sweep
    from mota_core.solver.thesis import thesis_search as thesis_search
    from mota_core.solver.value_table import Value as Value
    from mota_core.solver.value_table import ValueTable as ValueTable

# Imported on first use, so that a job that only reads logs does not wait for Numba.
_MODULES = {
    "Action": "game.pieces",
    "Floor": "game.floor",
    "IllegalActionError": "game.errors",
    "InputError": "game.errors",
    "Solution": "solver.solve",
    "State": "solver.state",
    "Value": "solver.value_table",
    "ValueTable": "solver.value_table",
    "check": "design.check",
    "explore": "report.explore",
    "generate": "design.generate",
    "load_floor": "formats.floors.load",
    "load_turn": "design.convert",
    "play": "agents.play",
    "save_floor": "design.convert",
    "solve": "solver.solve",
    "start": "solver.state",
    "sweep": "solver.sweep",
    "thesis_search": "solver.thesis",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'mota_core' has no attribute {name!r}")
    return getattr(import_module(f"mota_core.{_MODULES[name]}"), name)
