"""A page that steps through Algorithm 4.1. It shows what the real search recorded, and does no searching itself."""

import json
from typing import Any

from mota_core.budgets import SOLVE_BUDGET
from mota_core.game.floor import Floor
from mota_core.game.limits import check_floor
from mota_core.lab.thesis_trace import Reached, Trace, trace_search
from mota_core.report.page_files import page
from mota_core.report.tiles import floor_json

MAX_STEPS = 1_000


def explore(floor: Floor, *, max_steps: int = MAX_STEPS, max_states: int = SOLVE_BUDGET) -> str:
    """Build a web page that steps through the thesis's search, Algorithm 4.1, as published and as corrected.

    Args:
        floor: A floor with nothing but monsters, doors and items.
        max_steps: How many steps of each search the page holds. It also shows how each search ends.
        max_states: The most states that each search queues before giving up.

    Returns:
        The page as HTML text. It needs no other file and no network; save it as UTF-8 and open it in a browser.

    Raises:
        InputError: The floor has a shop or an event, or one of its numbers is past the limits.
    """
    floor, searches = check_floor(floor), {}
    for name in ("corrected", "published"):
        trace = trace_search(floor, published=name == "published", max_steps=max_steps, max_states=max_states)
        searches[name] = _trace_json(floor, trace)
    data = json.dumps({"name": floor.name, "floor": floor_json(floor), "searches": searches}, separators=(",", ":"))
    escaped = data.replace("<", "\\u003c")  # so that no name in the floor can close the script element
    return page("mota-core search", ["explore.js"], f'<script type="application/json" id="trace">{escaped}</script>')


def _trace_json(floor: Floor, trace: Trace) -> dict[str, Any]:
    return {
        "steps": [_state_json(floor, s.reached) | {"fate": s.fate, "tried": s.attempts} for s in trace.steps],
        "best": _state_json(floor, trace.best),
        "optimum": trace.result.optimum,
        "winningSets": trace.result.winning_sets,
        "finished": trace.result.finished,
        "totals": trace.totals._asdict(),
        "graph": {"members": trace.graph.members, "edges": trace.graph.edges(), "groups": trace.groups},
    }


def _state_json(floor: Floor, reached: Reached) -> dict[str, Any]:
    state = reached.state
    return {
        "hero": state.hero,
        "path": reached.path,
        "cleared": [node for node in range(len(floor.nodes)) if state.is_cleared(node)],
        "costs": {node: cost for node, cost in enumerate(state.costs()) if floor.nodes[node].monster},
    }
