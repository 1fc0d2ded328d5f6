"""Exact values for Magic Tower. docs/python.md describes the public names, which are the ones listed here."""

from importlib import import_module
from typing import TYPE_CHECKING

from mota_core.agents.gym_registration import register_environment as _register_environment

if TYPE_CHECKING:
    from mota_core.agents.play import play as play
    from mota_core.agents.positions.find import make_positions as make_positions
    from mota_core.agents.positions.scoring import score_positions as score_positions
    from mota_core.agents.prompts import read_reply as read_reply
    from mota_core.agents.state_text import state_text as state_text
    from mota_core.analysis.own_episode import judge_episode as judge_episode
    from mota_core.design.check import check as check
    from mota_core.design.convert import load_turn as load_turn
    from mota_core.design.convert import save_floor as save_floor
    from mota_core.design.generate import generate as generate
    from mota_core.design.sweep import sweep as sweep
    from mota_core.engine.damage import damage as damage
    from mota_core.engine.damage import has_ability as has_ability
    from mota_core.formats.floors.load import load_floor as load_floor
    from mota_core.game.abilities import Ability as Ability
    from mota_core.game.errors import IllegalActionError as IllegalActionError
    from mota_core.game.errors import InputError as InputError
    from mota_core.game.floor import Floor as Floor
    from mota_core.game.pieces import Action as Action
    from mota_core.report.pages.explore import explore as explore
    from mota_core.review.explained_move import Explanation as Explanation
    from mota_core.review.explained_move import explain_move as explain_move
    from mota_core.thesis.algorithm import thesis_search as thesis_search
    from mota_core.values.solve import Solution as Solution
    from mota_core.values.solve import solve as solve
    from mota_core.values.state import State as State
    from mota_core.values.state import start as start
    from mota_core.values.value_table import Value as Value
    from mota_core.values.value_table import ValueTable as ValueTable

__version__ = "0.3.0"

# Imported on first use, so that a job that only reads logs does not wait for Numba.
_MODULES = {
    "Ability": "game.abilities",
    "Action": "game.pieces",
    "Explanation": "review.explained_move",
    "Floor": "game.floor",
    "IllegalActionError": "game.errors",
    "InputError": "game.errors",
    "Solution": "values.solve",
    "State": "values.state",
    "Value": "values.value_table",
    "ValueTable": "values.value_table",
    "check": "design.check",
    "damage": "engine.damage",
    "explain_move": "review.explained_move",
    "explore": "report.pages.explore",
    "generate": "design.generate",
    "has_ability": "engine.damage",
    "judge_episode": "analysis.own_episode",
    "load_floor": "formats.floors.load",
    "load_turn": "design.convert",
    "make_positions": "agents.positions.find",
    "play": "agents.play",
    "read_reply": "agents.prompts",
    "save_floor": "design.convert",
    "score_positions": "agents.positions.scoring",
    "solve": "values.solve",
    "start": "values.state",
    "state_text": "agents.state_text",
    "sweep": "design.sweep",
    "thesis_search": "thesis.algorithm",
}
__all__ = list(_MODULES)

_register_environment()


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'mota_core' has no attribute {name!r}")
    return getattr(import_module(f"mota_core.{_MODULES[name]}"), name)
