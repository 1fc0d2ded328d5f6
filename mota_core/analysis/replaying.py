"""Replays the episodes of one floor under today's rules, and finds where each log disagrees."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from msgspec.structs import replace

from mota_core.analysis.levels import in_levels_of
from mota_core.analysis.overrides import with_answers_on_the_menu
from mota_core.encoding.board import Board
from mota_core.engine.layout import HP
from mota_core.game.episode import LOGGED_AS_HOPELESS, LOGGED_FIELDS, Actor, Episode, Turn
from mota_core.game.floor import STAIRS, Floor
from mota_core.game.pieces import RESOURCE_LABELS, Kind, Position
from mota_core.values.brackets import Partial
from mota_core.values.open_ends import is_at_an_exit
from mota_core.values.plays import Meaning, Plays, replay_games
from mota_core.values.state import State

_HP_AFTER_A_HOPELESS_FIGHT = -1
_ACTION = attrgetter("kind", "level", "x", "y", "choice", "price")
_NO_TURN = Turn(0, None, 0, None, None)


def spell_out(board: Board, episode: Episode) -> Episode:
    """Rewrite a solver's log, whose steps may clear several tiles and skip pickups, so that each turn is one action.

    The hero that was logged after a step is attached to the last action of that step, where the replay checks it.
    """
    state, turns = State(board, board.start), list[Turn]()
    for step in episode.turns:
        moves, state = _moves_of(state, step)
        for node in (board.floor.nodes[move] for move in moves):
            actor = step.actor if node.at == (step.level, step.x, step.y) else Actor.ASSIST
            turns.append(Turn(len(turns) + 1, node.kind, *node.at, node.choice, actor))
        if moves:
            turns[-1] = replace(turns[-1], hero=step.hero)
        elif step.kind and not _is_done(state, step):
            turns.append(replace(step, number=len(turns) + 1))  # left for the replay to report
    return replace(episode, turns=tuple(turns))


def _is_done(state: State, step: Turn) -> bool:
    nodes = enumerate(state.board.floor.nodes)
    return any(node.at == (step.level, step.x, step.y) and state.is_cleared(index) for index, node in nodes)


def _agrees(state: State, step: Turn) -> bool:
    return all(logged in (None, ours) for logged, ours in zip(step.hero, state.hero, strict=False))


def _moves_of(state: State, step: Turn) -> tuple[list[int], State]:
    """The moves that one logged step stands for, and the state after them.

    They clear the tiles that the step names. Pickups and free fights are added while those tiles are out of reach, and
    afterwards until the hero matches the logged one. If the hero never matches, the moves added afterwards are dropped.
    """
    nodes, target = state.board.floor.nodes, (step.level, step.x, step.y)
    wanted = {
        i for i, n in enumerate(nodes) if n.at in (target, *step.also_cleared) and n.choice in (None, step.choice)
    }
    wanted = {node for node in wanted if not state.is_cleared(node)}
    moves: list[int] = []
    reached: tuple[list[int], State] | None = None
    while wanted or not _agrees(state, step):
        if not wanted:
            reached = reached or (moves.copy(), state)
        legal = state.moves()
        own = sorted(wanted & legal.keys(), key=lambda node: (nodes[node].at == target, legal[node]))
        free = list(state.habitual_moves(legal))
        if not own and not free:
            return reached or (moves, state)
        moves.append((own or free)[0])
        wanted.discard(moves[-1])
        state = state.after(moves[-1])
    return moves, state


class Divergence(NamedTuple):
    turn: int
    message: str
    leaves_model: bool = False  # the log may be right, and go on in a part of the tower that is not modelled
    illegal: Turn | None = None  # the turn, if it is illegal and the log does not show that an engine played it


class Replayed(NamedTuple):
    plays: Plays  # each episode as far as it is legal
    turns: list[Turn | None]  # the turn that led to each position; None at a start
    divergences: dict[int, Divergence]  # by the episode's index


class Meanings:
    """The nodes that a logged action can mean."""

    def __init__(self, floor: Floor) -> None:
        self._floor = floor
        self._at: dict[Position, list[int]] = defaultdict(list)
        for index, node in enumerate(floor.nodes):
            self._at[node.at].append(index)

    def of(self, turn: Turn) -> Meaning:
        nodes = self._floor.nodes
        if turn.x is None or turn.y is None:
            does_nothing = turn.kind == Kind.STAIRS or (turn.kind == Kind.SHOP and not turn.choice)
            return [None] if does_nothing else self._offers(turn)
        at = Position(turn.level, turn.x, turn.y)
        kinds: set[str] = {turn.kind} if turn.kind else {kind for kind in Kind if kind != Kind.PASSAGE}
        if turn.kind == Kind.COLLECT:
            kinds.add(Kind.TALK)
        found = [i for i in self._at.get(at, ()) if nodes[i].kind in kinds and nodes[i].choice == turn.choice]
        # Stairs are walked over for free, so taking them changes nothing.
        return found or ([None] if Kind.STAIRS in kinds and self._is_stair(at) else [])

    def _offers(self, turn: Turn) -> list[int]:
        """A purchase is logged without its position. Logs also list handing in an item as a purchase."""
        nodes = self._floor.nodes
        offers = [index for index, node in enumerate(nodes) if node.kind == Kind.SHOP and node.choice == turn.choice]
        priced = [index for index in offers if turn.price == nodes[index].price.gold + nodes[index].price.exp]
        return priced or offers or [i for i, node in enumerate(nodes) if node.name.endswith(f"({turn.choice})")]

    def _is_stair(self, at: Position) -> bool:
        if self._floor.beyond and any(self._floor.nodes[node].at == at for node, _ in self._floor.beyond.exits):
            return False
        if any(self._floor.nodes[index].leads_to for index in self._at.get(at, ())):
            return True
        try:
            return min(at) >= 0 and self._floor.terrain[at.level][at.y][at.x] in STAIRS
        except IndexError:
            return False


def replay_episodes(board: Board, episodes: Sequence[Episode]) -> Replayed:
    episodes = [in_levels_of(board.floor, episode) for episode in episodes]
    episodes = [spell_out(board, episode) if episode.skips_steps else episode for episode in episodes]
    meanings, numbers = Meanings(board.floor), defaultdict[tuple[Any, ...], int](count().__next__)
    games = [list(map(numbers.__getitem__, map(_ACTION, episode.turns))) for episode in episodes]
    distinct = (Turn(0, kind, level, x, y, choice, price=price) for kind, level, x, y, choice, price in numbers)
    plays = replay_games(board, list(map(meanings.of, distinct)), games)
    plays = _with_hopeless_fights(plays, episodes, meanings)
    turns, divergences = list[Turn | None](), {}
    for index, (episode, span) in enumerate(zip(episodes, plays.spans(), strict=True)):
        legal = span.stop - span.start - 1
        turns += None, *episode.turns[:legal]
        if legal < len(episode.turns):
            turn, state = episode.turns[legal], plays.state(span.stop - 1)
            cause, leaves = _why_illegal(state, turn, meanings.of(turn)), is_at_an_exit(state)
            cause = f"the tower goes on where it cannot be modelled, and in the model {cause}" if leaves else cause
            divergences[index] = Divergence(turn.number, cause, leaves, turn if turn.hero[0] is None else None)
    # A wrong number comes before the illegal turn, if there is one, and so takes its place.
    return Replayed(plays, with_answers_on_the_menu(plays, turns), divergences | _wrong_numbers(plays, turns))


def _with_hopeless_fights(plays: Plays, episodes: Sequence[Episode], meanings: Meanings) -> Plays:
    """The rules offer no fight against a monster that cannot be hurt, but a log may show one. It kills the hero."""
    games, nodes = [], []
    for game, (episode, span) in enumerate(zip(episodes, plays.spans(), strict=True)):
        for turn in episode.turns[span.stop - span.start - 1 :][:1]:
            state = plays.state(span.stop - 1)
            if turn.damage == LOGGED_AS_HOPELESS and state.hero.hp > 0 and not state.won:
                fought = [node for node in meanings.of(turn) if node is not None and _cannot_be_hurt(state, node)][:1]
                games += [game] * len(fought)
                nodes += fought
    if not games:
        return plays
    places = plays.ends[games]
    dead = plays.states[places - 1]
    dead[:, HP] = _HP_AFTER_A_HOPELESS_FIGHT
    return Plays(
        plays.board,
        np.insert(plays.states, places, dead, axis=0),
        plays.ends + np.searchsorted(games, np.arange(len(episodes)), side="right"),
        Partial(np.insert(plays.moves.entries, places, nodes), np.insert(plays.moves.known, places, True)),
        np.insert(plays.costs, places, plays.hp[places - 1] - _HP_AFTER_A_HOPELESS_FIGHT),
    )


def _cannot_be_hurt(state: State, index: int) -> bool:
    """Whether the node is a monster that stands in reach, and cannot be hurt."""
    node = state.board.floor.nodes[index]
    is_there = all(map(state.is_cleared, node.needs)) and not any(map(state.is_cleared, (index, *node.barred_by)))
    return bool(node.monster) and is_there and state.has_reached(index) and state.costs()[index] is None


def _wrong_numbers(plays: Plays, turns: list[Turn | None]) -> dict[int, Divergence]:
    """For each episode, the first turn at which the logged hero or damage differs from the replay."""
    played = [turn or _NO_TURN for turn in turns]
    # Polars turns None into NaN ten times as fast as NumPy does.
    heroes = pl.Series(list(chain.from_iterable(map(attrgetter("hero"), played))), dtype=pl.Float64).to_numpy()
    damage = pl.Series(list(map(attrgetter("damage"), played)), dtype=pl.Float64).to_numpy()
    logged = np.column_stack([heroes.reshape(-1, LOGGED_FIELDS), damage])
    ours = np.column_stack([plays.heroes[:, :LOGGED_FIELDS], plays.costs])
    wrong = ~np.isnan(logged) & (logged != ours)
    # The rules say nothing of a dead hero's spoils, and a log may stop HP at 0.
    dead = plays.hp <= 0
    wrong[dead, 1:LOGGED_FIELDS] = False
    wrong[dead & (logged[:, 0] == 0), 0] = False
    wrong[(plays.hp == _HP_AFTER_A_HOPELESS_FIGHT) & (logged[:, -1] == LOGGED_AS_HOPELESS), -1] = False

    positions, found = np.flatnonzero(wrong.any(axis=1)), {}
    labels = [*RESOURCE_LABELS[:LOGGED_FIELDS], "damage"]
    for position in positions[np.unique(plays.game_of[positions], return_index=True)[1]]:
        turn = turns[position]
        assert turn
        fields = zip(labels, [*turn.hero, turn.damage], ours[position], wrong[position], strict=True)
        differences = (
            f"the log has {its} {label}, the rules give {our}" for label, its, our, differs in fields if differs
        )
        found[int(plays.game_of[position])] = Divergence(turn.number, "; ".join(differences))
    return found


def _why_illegal(state: State, turn: Turn, meaning: Meaning) -> str:
    where = f"at {Position(turn.level, turn.x, turn.y)}" if turn.x is not None and turn.y is not None else "here"
    what = " ".join(filter(None, [turn.kind or "action", turn.choice and f"with the choice {turn.choice!r}"]))
    if state.hero.hp <= 0 or state.won:
        return "the game had already ended"
    if not meaning or (index := meaning[-1]) is None:
        return f"the floor offers no {what} {where}"
    node = state.board.floor.nodes[index]
    if not state.has_reached(index):
        return f"{node.name} {where} is out of reach"
    if state.is_cleared(index):
        return f"{node.name} {where} is already gone"
    if node.needs or node.barred_by:
        return f"{node.name} {where} is not available, or cannot be paid for"
    return f"{node.name} {where} cannot be " + ("hurt" if node.monster else "paid for")


def check_logged_damage(start: State, logged: Sequence[tuple[Position, int]]) -> str | None:
    """Compare each monster's `dmg` in a log's map with today's rules."""
    nodes, costs, found = start.board.floor.nodes, start.costs(), []
    monsters = {node.at: index for index, node in enumerate(nodes) if node.monster}
    for at, damage in logged:
        cost = costs[monsters[at]]
        if damage != (LOGGED_AS_HOPELESS if cost is None else cost):
            ours = "that it cannot be hurt" if cost is None else cost
            found.append(f"{nodes[monsters[at]].name} at {at} has dmg {damage}, the rules give {ours}")
    return f"map: {found[0]}" + (f" (and {len(found) - 1} more)" if found[1:] else "") if found else None
