"""Splits a game by the move that wins it, and spells out the order that each ending asks for.

If an ending needs one move, and another would bar that one, then the other has to wait for it. Written down as
prerequisites, this loses no win. It tightens the bounds, and keeps the search for routes out of dead ends.
"""

from msgspec.structs import replace

from mota_core.bounds.remainder import Remainder
from mota_core.encoding.board import Board
from mota_core.encoding.packing import bit_set, members
from mota_core.game.floor import Node

_MOST_ENDINGS = 8


def _implied_needs(rest: Remainder) -> set[tuple[int, int]]:
    """Pairs of a node and one that it must wait for. A node that waits for itself is never played."""
    needs = {(other, node) for node in members(rest.unavoidable) for other in rest.nodes[node].barred_by}
    needs |= {(node, node) for node, before in rest.before.items() if before & bit_set(rest.nodes[node].barred_by)}
    return {(node, other) for node, other in needs if node in rest.before and not rest.before[node] >> other & 1}


def _with_nodes(board: Board, nodes: list[Node]) -> Board:
    return Board(replace(board.floor, nodes=tuple(nodes)), formula=board.hazards.fights.formula)


def _with_needs(board: Board, needs: set[tuple[int, int]]) -> Board:
    nodes: list[Node] = list(board.floor.nodes)
    for index, other in sorted(needs):
        nodes[index] = replace(nodes[index], needs=(*nodes[index].needs, other))
    return _with_nodes(board, nodes)


def _without_return(rest: Remainder) -> Remainder:
    """An excursion that cannot be ended is a stair with no way back."""
    floor = rest.board.floor
    if not (trip := floor.excursion) or any(end in rest.before or rest.cleared >> end & 1 for end in trip.ends):
        return rest
    nodes, behind = list(floor.nodes), set(trip.behind).difference(trip.starts)
    for index in behind:
        nodes[index] = replace(nodes[index], barred_by=tuple(sorted({*nodes[index].barred_by, *trip.starts})))
    return Remainder(_with_nodes(rest.board, nodes), rest.state)


def by_ending(whole: Remainder) -> list[Remainder]:
    """Games with the same states and moves. Each of their wins is a real one, and each real win is in one of them."""
    if not whole.board.hazards.harmful_events or not 0 < len(whole.goals) <= _MOST_ENDINGS:
        return [whole]
    found = []
    for goal in whole.goals:
        rest, needs = whole, {(other, other) for other in whole.goals if other != goal}
        while rest.is_possible and (needs := needs or _implied_needs(rest)):
            rest, needs = Remainder(_with_needs(rest.board, needs), whole.state), set()
        found += [_without_return(rest)] if rest.is_possible else []
    return found
