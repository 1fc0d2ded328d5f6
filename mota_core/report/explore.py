"""The step-through of Algorithm 4.1. The page replays what the real search recorded."""

import json
from typing import Any

from mota_core.budgets import SOLVE_BUDGET
from mota_core.encoding.board import Board
from mota_core.engine.layout import IMPOSSIBLE
from mota_core.game.floor import Floor
from mota_core.game.limits import check_floor
from mota_core.lab import thesis_kernels
from mota_core.lab.thesis import ThesisSearch
from mota_core.report.pages import page
from mota_core.report.tiles import floor_json
from mota_core.values.state import State

MAX_STEPS = 1_000
_OUTCOMES = "", "skipped", "won", "cut off", "expanded", "queued", "dominated", "lethal", "blocked"


def _state(search: ThesisSearch, row: int, state: State) -> dict[str, Any]:
    nodes = search.board.floor.nodes
    costs = {index: cost for index, cost in enumerate(search.board.costs(state.row)) if nodes[index].monster}
    return {
        "hero": state.hero,
        "path": [group for group, _ in search.path(row)],
        "cleared": [index for index in range(len(nodes)) if state.is_cleared(index)],
        "costs": {index: None if cost == IMPOSSIBLE else cost for index, cost in costs.items()},
    }


def _trace(board: Board, published: bool, max_steps: int, max_states: int) -> dict[str, Any]:
    search = ThesisSearch(board, published, max_states, events=(max_steps + 1) * (len(board.floor.nodes) + 1))
    steps: list[dict[str, Any]] = []
    for row, group, outcome, hp in search.events().tolist():
        if group != thesis_kernels.NO_GROUP:
            steps[-1]["tried"].append([group, _OUTCOMES[outcome], hp])
        elif len(steps) == max_steps:
            break
        else:
            steps.append(_state(search, row, search.replay(row)[0]) | {"fate": _OUTCOMES[outcome], "tried": []})
    result, counts, row = search.result(), search.run.counts.tolist(), search.best_row or 0
    return {
        "steps": steps,
        "best": _state(search, row, search.replay(row)[0]),
        "optimum": result.optimum,
        "winningSets": result.winning_sets,
        "finished": result.finished,
        "totals": {
            "taken": counts[thesis_kernels.TAKEN],
            "expanded": counts[thesis_kernels.EXPANDED],
            "queued": counts[thesis_kernels.QUEUED],
            "skipped": search.count(thesis_kernels.SKIPPED),
        },
        "graph": {"members": search.node_graph.members, "edges": search.node_graph.edges(), "groups": search.groups},
    }


def explore(floor: Floor, *, max_steps: int = MAX_STEPS, max_states: int = SOLVE_BUDGET) -> str:
    """One HTML page that steps through the first `max_steps` of both searches, and shows how each ends."""
    board = Board(check_floor(floor))
    searches = {name: _trace(board, name == "published", max_steps, max_states) for name in ("corrected", "published")}
    data = json.dumps({"name": floor.name, "floor": floor_json(floor), "searches": searches}, separators=(",", ":"))
    inert = data.replace("<", "\\u003c")
    return page("mota-core search", ["explore.js"], f'<script type="application/json" id="trace">{inert}</script>')
