"""A page that steps through Algorithm 4.1. It shows what the real search recorded, and does no searching itself."""

import json
from typing import Any

from mota_core.encoding.board import Board
from mota_core.formats.engine_file import EngineFile, with_engine
from mota_core.game.floor import Floor
from mota_core.game.limits import SOLVE_BUDGET, check_floor
from mota_core.report.figures.tiles import floor_json
from mota_core.report.pages.files import page
from mota_core.thesis.algorithm import MOST_DECISIONS, ThesisSearch
from mota_core.thesis.gaps import find_gaps
from mota_core.thesis.trace import Drop, Reached, Trace, costly_drops, parting_step, trace_of

MAX_STEPS = 1_000
_AROUND = 20  # steps before and after each place that the page can jump to


def explore(
    floor: Floor, *, max_steps: int = MAX_STEPS, max_states: int = SOLVE_BUDGET, engine: EngineFile = None
) -> str:
    """Build a web page that steps through the thesis's search, Algorithm 4.1, as published and as corrected.

    The page leads with both results beside the exact optimum, and with the reasons where they differ.

    Args:
        floor: A floor with nothing but monsters, doors and items.
        max_steps: How many of each search's first steps the page holds. It also has those around the place where the
            searches part, the costly drop and the published win.
        max_states: The most states that each search queues before giving up.
        engine: A Python file whose function `damage` replaces the formula. By default, the floor keeps its own.

    Returns:
        The page as HTML text. It needs no other file and no network; save it as UTF-8 and open it in a browser.

    Raises:
        InputError: The floor has a shop or an event, or one of its numbers is past the limits.
    """
    board = Board(floor := with_engine(check_floor(floor), engine))
    published, corrected = (ThesisSearch(board, fault, max_states) for fault in (True, False))
    drops, gaps = costly_drops(published, corrected, max_states), find_gaps(corrected, max_states)
    landmarks = {
        "parting": parting_step(published, corrected),
        "drop": drops[0].dropped.step if drops else None,
        "win": None if published.best_row is None else published.step_of(published.best_row),
    }
    near = (step for at in landmarks.values() if at for step in range(max(1, at - _AROUND), at + _AROUND + 1))
    recorded = sorted({*range(1, max_steps + 1), *near})
    contents = {
        "name": floor.name,
        "floor": floor_json(floor),
        "searches": {
            "published": _trace_json(floor, trace_of(board, True, max_states, recorded)),
            "corrected": _trace_json(floor, trace_of(board, False, max_states, recorded)),
        },
        "exact": {
            "low": gaps.optimum.low,
            "high": gaps.optimum.high,
            "winningSets": gaps.winning_sets,
            "settled": gaps.settled,
        },
        "landmarks": landmarks,
        "gaps": [gap._asdict() for gap in gaps.causes],
        "drops": [_drop_json(floor, drop) for drop in drops],
        "mostDecisions": MOST_DECISIONS,
    }
    data = json.dumps(contents, separators=(",", ":"))
    escaped = data.replace("<", "\\u003c")  # so that no name in the floor can close the script element
    scripts = ["explore_map.js", "explore_results.js", "explore_steps.js", "explore.js"]
    return page("mota-core search", scripts, f'<script type="application/json" id="trace">{escaped}</script>')


def _drop_json(floor: Floor, drop: Drop) -> dict[str, Any]:
    return {
        name: _state_json(floor, rival.reached) | {"step": rival.step, "bestWin": rival.best_win}
        for name, rival in drop._asdict().items()
    }


def _trace_json(floor: Floor, trace: Trace) -> dict[str, Any]:
    return {
        "steps": [
            _state_json(floor, s.reached)
            | {"fate": s.fate, "tried": s.attempts, "totals": s.totals._asdict(), "front": s.front}
            for s in trace.steps
        ],
        "best": _state_json(floor, trace.best),
        "route": trace.route,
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
