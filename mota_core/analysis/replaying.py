"""Replays the episodes of one floor under today's rules, and finds where each log disagrees."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mota_core.analysis.levels import in_levels_of
from mota_core.analysis.solver_steps import spell_out
from mota_core.encoding.board import Board
from mota_core.encoding.packing import is_set, unpack
from mota_core.engine import replay
from mota_core.engine.layout import HP, IMPOSSIBLE, Ints
from mota_core.engine.replay import COST, ILLEGAL, NO_MOVE, NODE
from mota_core.game.episode import LOGGED_FIELDS, Episode, Turn
from mota_core.game.floor import STAIRS, Floor
from mota_core.game.pieces import RESOURCE_LABELS, Kind, Position

_CANNOT_HURT = 999_999_999  # how logs write it


class Divergence(NamedTuple):
    turn: int
    message: str


class Replayed(NamedTuple):
    """Episodes end to end: a row for each one's start, and then one for each legal turn, with the state after it."""

    turns: list[Turn | None]
    states: Ints
    moves: Ints
    ends: Ints
    divergences: dict[int, Divergence]  # by the episode's index


class Meanings:
    """The nodes that a logged action can mean."""

    def __init__(self, floor: Floor) -> None:
        self._floor = floor
        self._at: dict[Position, list[int]] = defaultdict(list)
        for index, node in enumerate(floor.nodes):
            self._at[node.at].append(index)

    def of(self, turn: Turn) -> list[int]:
        nodes = self._floor.nodes
        if turn.x is None or turn.y is None:
            return [NO_MOVE] if turn.kind == Kind.STAIRS else self._offers(turn)
        at = Position(turn.level, turn.x, turn.y)
        kinds = (
            {turn.kind, Kind.TALK}
            if turn.kind == Kind.COLLECT
            else {turn.kind}
            if turn.kind
            else set(Kind) - {Kind.PASSAGE}
        )
        found = [i for i in self._at.get(at, ()) if nodes[i].kind in kinds and nodes[i].choice == turn.choice]
        # Stairs are walked over for free, so taking them changes nothing.
        return found or ([NO_MOVE] if Kind.STAIRS in kinds and self._is_stair(at) else [])

    def _offers(self, turn: Turn) -> list[int]:
        """Logs also list the handing in of a thing as a purchase."""
        nodes = self._floor.nodes
        offers = [index for index, node in enumerate(nodes) if node.kind == Kind.SHOP and node.choice == turn.choice]
        priced = [index for index in offers if turn.price == nodes[index].price.gold + nodes[index].price.exp]
        return priced or offers or [i for i, node in enumerate(nodes) if node.name.endswith(f"({turn.choice})")]

    def _is_stair(self, at: Position) -> bool:
        if any(self._floor.nodes[index].leads_to for index in self._at.get(at, ())):
            return True
        try:
            return min(at) >= 0 and self._floor.terrain[at.level][at.y][at.x] in STAIRS
        except IndexError:
            return False


def replay_episodes(board: Board, episodes: Sequence[Episode]) -> Replayed:
    episodes = [in_levels_of(board.floor, episode) for episode in episodes]
    episodes = [spell_out(board, episode) if episode.skips_steps else episode for episode in episodes]
    turns: list[Turn | None] = [turn for episode in episodes for turn in (None, *episode.turns)]
    ends = np.cumsum([len(episode.turns) + 1 for episode in episodes])
    meanings, pool = Meanings(board.floor), list[int]()
    spans: dict[tuple[object, ...], tuple[int, int]] = {}
    meant = []
    for turn in turns:
        action = (turn.kind, turn.level, turn.x, turn.y, turn.choice, turn.price) if turn else ()
        if action not in spans:
            first = len(pool)
            pool += meanings.of(turn) if turn else []
            spans[action] = (first, len(pool))
        meant.append(spans[action])
    states, moves = np.zeros((len(turns), len(board.start)), np.int64), np.zeros((len(turns), 3), np.int64)
    moves[:, NODE] = ILLEGAL
    replay.replay(board.graph, board.start, ends, np.array(meant, np.int64), np.array(pool, np.int64), moves, states)

    legal, episode_of = moves[:, NODE] != ILLEGAL, np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))
    wrong = _mismatches(turns, states, moves)
    rows = np.flatnonzero(~legal | wrong.any(axis=1))
    divergences = {}
    for row in rows[np.unique(episode_of[rows], return_index=True)[1]]:
        turn = turns[row]
        assert turn is not None
        if legal[row]:
            message = "; ".join(
                _differences(turn, wrong[row], [*unpack(states[row])[:LOGGED_FIELDS], moves[row, COST]])
            )
        else:
            message = _why_illegal(board, states[row - 1], turn, meanings.of(turn))
        divergences[int(episode_of[row])] = Divergence(turn.number, message)
    kept = [turn for turn, keep in zip(turns, legal.tolist(), strict=True) if keep]
    return Replayed(kept, states[legal], moves[legal], np.cumsum(legal)[ends - 1], divergences)


def _mismatches(turns: list[Turn | None], states: Ints, moves: Ints) -> np.ndarray:
    """For each row: the hero's logged fields, and then the logged damage."""
    unlogged = (None,) * (LOGGED_FIELDS + 1)
    logged = np.array([(*turn.hero, turn.damage) if turn else unlogged for turn in turns], np.float64)
    wrong: np.ndarray = ~np.isnan(logged) & (
        logged != np.column_stack([unpack(states)[:, :LOGGED_FIELDS], moves[:, COST]])
    )
    # The rules say nothing of a dead hero's spoils, and a log may stop HP at 0.
    dead = states[:, HP] <= 0
    wrong[dead, 1:LOGGED_FIELDS] = False
    wrong[dead & (logged[:, HP] == 0), HP] = False
    return wrong


def _differences(turn: Turn, wrong: np.ndarray, replayed: list[int]) -> Iterator[str]:
    labels = [*RESOURCE_LABELS[:LOGGED_FIELDS], "damage"]
    for label, logged, ours, differs in zip(labels, [*turn.hero, turn.damage], replayed, wrong, strict=True):
        if differs:
            yield f"the log has {logged} {label}, the rules give {ours}"


def _why_illegal(board: Board, state: Ints, turn: Turn, nodes: list[int]) -> str:
    where = f"at {Position(turn.level, turn.x, turn.y)}" if turn.x is not None and turn.y is not None else "here"
    what = " ".join(filter(None, [turn.kind or "action", turn.choice and f"with the choice {turn.choice!r}"]))
    if state[HP] <= 0 or board.has_won(state):
        return "the game had already ended"
    if not nodes:
        return f"the floor offers no {what} {where}"
    node = board.floor.nodes[nodes[-1]]
    if not is_set(state, nodes[-1]):
        return f"{node.name} {where} is out of reach"
    if is_set(state, board.cleared_bits[nodes[-1]]):
        return f"{node.name} {where} is already gone"
    if node.needs or node.barred_by:
        return f"{node.name} {where} is not available, or cannot be paid for"
    return f"{node.name} {where} cannot be " + ("hurt" if node.monster else "paid for")


def check_logged_damage(board: Board, logged: Sequence[tuple[Position, int]]) -> str | None:
    """Compare each monster's `dmg` in a log's map with today's rules."""
    monsters = {node.at: index for index, node in enumerate(board.floor.nodes) if node.monster}
    found, costs = [], board.costs(board.start)
    for at, damage in logged:
        cost = costs[monsters[at]]
        if damage != (_CANNOT_HURT if cost == IMPOSSIBLE else cost):
            ours = "that it cannot be hurt" if cost == IMPOSSIBLE else cost
            found.append(f"{board.floor.nodes[monsters[at]].name} at {at} has dmg {damage}, the rules give {ours}")
    return f"map: {found[0]}" + (f" (and {len(found) - 1} more)" if found[1:] else "") if found else None
