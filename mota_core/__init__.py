"""Exact values for Magic Tower. docs/python.md describes the public names, which are the ones listed here."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mota_core.formats.floors import load_floor as load_floor
    from mota_core.game.errors import IllegalActionError as IllegalActionError
    from mota_core.game.errors import InputError as InputError
    from mota_core.game.floor import Floor as Floor
    from mota_core.game.pieces import Action as Action
    from mota_core.solver.solve import Solution as Solution
    from mota_core.solver.solve import solve as solve
    from mota_core.solver.state import State as State
    from mota_core.solver.state import start as start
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
    "load_floor": "formats.floors",
    "solve": "solver.solve",
    "start": "solver.state",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'mota_core' has no attribute {name!r}")
    return getattr(import_module(f"mota_core.{_MODULES[name]}"), name)
