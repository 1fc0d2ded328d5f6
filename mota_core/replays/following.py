"""Turns the steps of a replay into the turns of an episode."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from mota_core.encoding.board import Board
from mota_core.formats.mota_js.counters import without_counters
from mota_core.formats.mota_js.known_play import Facts, Opening, opening_of
from mota_core.formats.mota_js.project import Project
from mota_core.formats.mota_js.rules import LiveGame, live_game_of
from mota_core.game.episode import Replay, Turn
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.pieces import Position, Resources
from mota_core.replays.tile_game import Steps, TileGame
from mota_core.values.state import State

# A player walks into a wall now and then. A replay that does so all the time was made on another map.
_MOST_WASTED, _ALWAYS_ALLOWED = 1 / 4, 20


class Followed(NamedTuple):
    """One reading of a replay."""

    floor: Floor
    turns: tuple[Turn, ...]
    is_over: bool
    wasted: list[int]
    steps: int  # how many were taken
    fault: InputError | None


def _at_step(steps: Steps, place: str, error: InputError) -> InputError:
    step = f"step {len(steps.taken):,} ({steps.taken[-1][:40]})" if steps.taken else "before its first step"
    return InputError(f"{step}, {place}: {error}", error.code)


def modelled_facts(opening: Opening, live: LiveGame) -> Facts:
    return {fact: value for fact, value in opening.facts.items() if fact not in live.shortcuts}


def _start(project: Project, replay: Replay, steps: Steps) -> tuple[Opening, bool]:
    """The opening that the first answers give, and whether they skip an introduction whose script we lack."""
    live, skips = live_game_of(project), list[bool]()

    def choose(count: int) -> int:
        answer = steps.choose(count)
        skips.append(bool(live.introduction and not skips and answer))
        return 0 if skips[-1] else answer

    try:
        opening = opening_of(project, replay.difficulty, choose)
    except EOFError:
        raise InputError("the replay ends before the questions at the start are answered") from None
    if opening.obstacles:
        raise _at_step(steps, "at the start", opening.obstacles[0])
    return opening, any(skips)


def readings(project: Project, replay: Replay, board_for: Callable[[Resources, Facts], Board]) -> list[Followed]:
    """The replay with a hero who walks onto items, and with one who stops before them; the more likely comes first.

    A plug-in can make the difference, and neither the project nor the replay says whether there was one.
    """
    live, rewritten, found = live_game_of(project), without_counters(project), []
    for walks_onto_items in not live.stops_before_items, live.stops_before_items:
        opening, skips = _start(project, replay, steps := Steps(replay.steps))
        board, fault = board_for(opening.hero, modelled_facts(opening, live)), None
        game = TileGame(rewritten, State(board, board.start), opening.facts, steps, walks_onto_items)
        try:
            with suppress(EOFError):  # it was saved with a menu open
                game.begin()
                if skips and (tile := live.introduction):
                    game.touch(Position(project.level_number(tile[0]), *tile[1:]), in_person=False)
                game.play_on()
            _check_rest(game, len(replay.steps))
        except InputError as error:
            fault = _at_step(steps, f"with the hero at {board.floor.place(game.at)}", error)
        found.append(Followed(board.floor, tuple(game.turns), game.is_over, game.wasted, len(steps.taken), fault))
    return found


def _check_rest(game: TileGame, total: int) -> None:
    if len(game.wasted) > max(_ALWAYS_ALLOWED, _MOST_WASTED * total):
        raise InputError(
            f"{len(game.wasted):,} of {total:,} steps did nothing, from step {game.wasted[0]:,} on; "
            "was it played on another version of the tower?"
        )
    while game.ending and game.steps.left:
        if not game.steps.take().startswith("choices:"):
            raise InputError("the game has ended")


def best_readings(found: list[Followed]) -> list[Followed]:
    """The readings that fit best and give the same turns. Raises the fault of the best one, if it has any.

    A wrong reading soon walks into walls, but need not fail. So they are compared up to where the first one stops.
    """
    horizon = min(reading.steps for reading in found)

    def doubts(reading: Followed) -> tuple[int, ...]:
        stop = -reading.steps if reading.fault else 0
        wasted = bisect_left(reading.wasted, horizon + 1)
        return wasted, bool(reading.fault), stop, not reading.is_over, len(reading.wasted)

    best = min(found, key=doubts)
    if best.fault:
        raise best.fault
    return [reading for reading in found if doubts(reading) == doubts(best) and reading.turns == best.turns]
