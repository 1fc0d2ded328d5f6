"""Plays games with a reference agent or a user's function, and writes them down."""

import inspect
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import TypedDict, Unpack, cast, overload

from mota_core.agents.episode_file import (
    EpisodeFile,
    FloorEpisodes,
    Metadata,
    SharedLabels,
    check_episodes_name,
    with_shown,
)
from mota_core.agents.match import Match
from mota_core.agents.own_agent import ILLEGAL_ANSWER, TURN_LIMIT, AgentFunction, OwnGame
from mota_core.agents.random_play import chance_of_winning
from mota_core.agents.search import search_game
from mota_core.agents.shown import USUAL, condition_of
from mota_core.encoding.board import Board
from mota_core.formats.engine_file import EngineFile, read_engine, with_engine
from mota_core.formats.floors.load import load_floor
from mota_core.game.episode import MAX_TURNS
from mota_core.game.errors import IllegalActionError, InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import PIPELINE_BUDGET, check_floor
from mota_core.jit.fingerprint import digest

AGENTS = "heuristic", "random", "optimal", "search"
_Path = str | os.PathLike[str]
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlayResult:
    """What `play` reports about its games on one floor."""

    floor: str
    agent: str
    games: int
    wins: int
    final_hp: int | None  # None unless every game ends with the same HP
    mean_final_hp: float | None  # of the games that were won; None without one
    highest_level: int | None = None  # the highest that the heuristic reached; None for the other agents
    win_chance: float | None = None  # of random play: exact, or None past the budget
    illegal_answers: int | None = None  # the games that a user's function lost in this way; None for the other agents
    turn_limits: int | None = None


class _PlayArguments(TypedDict, total=False):
    max_states: int
    depth: int | None
    name: str | None
    condition: str | None
    metadata: Metadata | None
    first_rep: int | None
    max_turns: int | None
    auto_pickups: bool
    show: str
    engine: EngineFile


@overload
def play(  # type: ignore[overload-overlap]  # a string is a sequence of strings
    floor: Floor | _Path,
    agent: str | AgentFunction = ...,
    games: int = ...,
    seed: int = ...,
    out: _Path | None = ...,
    **options: Unpack[_PlayArguments],
) -> PlayResult: ...
@overload
def play(
    floor: Iterable[Floor | _Path],
    agent: str | AgentFunction = ...,
    games: int = ...,
    seed: int = ...,
    out: _Path | None = ...,
    **options: Unpack[_PlayArguments],
) -> list[PlayResult]: ...
def play(
    floor: Floor | _Path | Iterable[Floor | _Path],
    agent: str | AgentFunction = "heuristic",
    games: int = 1,
    seed: int = 0,
    out: _Path | None = None,
    *,
    max_states: int = PIPELINE_BUDGET,
    depth: int | None = None,
    name: str | None = None,
    condition: str | None = None,
    metadata: Metadata | None = None,
    first_rep: int | None = None,
    max_turns: int | None = None,
    auto_pickups: bool = False,
    show: str = USUAL,
    engine: EngineFile = None,
) -> PlayResult | list[PlayResult]:
    """Play games on one floor or several, with a reference agent or a function of your own.

    If the function raises, the games so far are written, the last as interrupted, and its error passes through.
    The same call then goes on: it keeps the finished games in `out`, counts them, and plays the others.

    Args:
        floor: A floor or tower, its path, or a list of either.
        agent: "heuristic", "random", "optimal" or "search", whose rules are in docs/lab.md. Or a function that is
            given the state and returns an option's number, an `Action` or (x, y); see docs/agents.md.
        games: How many games to play on each floor.
        seed: Decides the random agent's moves, the optimal agent's choice among equally good ones, and `state.random`.
        out: A `.jsonl` or `.jsonl.gz` file to add the episodes to.
        max_states: The most states that a search may hold.
        depth: How many decisions the "search" agent looks ahead.
        name: The agent's name in the episodes. By default, that of the reference agent or the function.
        condition: A label for all the episodes.
        metadata: More labels: strings, numbers and booleans, by name.
        first_rep: Label each floor's games with `rep`, counting from this number, so that comparisons can pair them.
            A game's chances depend on its `rep`, so later reps are new games.
        max_turns: A function's game fails after this many actions. The default and the most is 20,000.
        auto_pickups: Collect the items that cannot hurt without asking the function.
        show: The parts of the function's `state.text`, as in `state_text`. Any but the usual are the default condition.
        engine: A Python file whose function `damage` replaces the formula. By default, the floor keeps its own.

    Returns:
        An object with `games`, `wins`, `final_hp` (None unless all games end with the same), `mean_final_hp` (of
        the wins; None without one), `highest_level` (for the heuristic), `win_chance` (for random play, unless it takes
        too many states), and `illegal_answers` and `turn_limits` (for a function). For a list of floors, a list.

    Raises:
        InputError: A floor, an argument, a label or `out` cannot be used, or an agent needs more than `max_states`.
    """
    shown = condition_of(show)
    _check_arguments(agent, games, out, depth, max_turns, bool(auto_pickups or shown))
    is_one = isinstance(floor, str | os.PathLike) or not isinstance(floor, Iterable)
    engine = read_engine(engine)
    floors = [with_engine(each, engine) for each in _floors([floor] if is_one else cast(Iterable[object], floor))]
    labels = SharedLabels(name or _name_of(agent, depth), *with_shown(condition, metadata, show), first_rep)
    # These come first, so that a search past its budget is refused before anything is written.
    searched = [search_game(Board(each), depth, max_states) if depth else None for each in floors]
    first, max_turns = 1 if first_rep is None else first_rep, max_turns or MAX_TURNS
    own = None if isinstance(agent, str) else (labels.agent, seed, max_turns, auto_pickups, name or _beyond_name(agent))
    names, results, numbers = Counter(each.name for each in floors), [], range(first, first + games)
    with EpisodeFile(out) if out else nullcontext() as file:
        for each, game in zip(floors, searched, strict=True):
            tag = _tag(each, labels, own, shares_name=names[each.name] > 1)
            board, episodes = Board(each), FloorEpisodes(file, each, labels, seed, tag) if file else None
            if isinstance(agent, str):
                match = Match(board, games, seed, first_rep, max_states, game)
                results.append(_play_reference(match, iter(numbers), agent, labels.agent, episodes, max_states))
            else:
                own_games = (OwnGame(board, number, seed, max_turns, auto_pickups, show) for number in numbers)
                results.append(_play_own(each, own_games, agent, labels.agent, episodes))
    return results[0] if is_one else results


def _check_arguments(
    agent: object, games: int, out: _Path | None, depth: int | None, max_turns: int | None, has_own_options: bool
) -> None:
    if not (callable(agent) or agent in AGENTS) or games < 1:
        raise InputError(f"the agent must be a function or one of {', '.join(AGENTS)}, and play at least one game")
    if inspect.iscoroutinefunction(agent):
        raise InputError("the agent must be a plain function; call an async one from it with asyncio.run")
    if agent == "search" and (not isinstance(depth, int) or depth < 1):
        raise InputError("the search agent needs a depth of 1 or more")
    if agent != "search" and depth is not None:
        raise InputError("only the search agent takes a depth")
    if not callable(agent) and (max_turns is not None or has_own_options):
        raise InputError("a turn limit, automatic pickups and another text are only for a function of your own")
    if max_turns is not None and not 1 <= max_turns <= MAX_TURNS:
        raise InputError(f"the turn limit must be from 1 to {MAX_TURNS:,}")
    if out:
        check_episodes_name(out)


def _floors(given: Iterable[object]) -> list[Floor]:
    floors: dict[tuple[str, str], Floor] = {}
    for each in given:
        if not isinstance(each, Floor | str | os.PathLike):
            raise InputError(f"play takes floors or their paths, and not a {type(each).__name__}")
        floor = check_floor(each if isinstance(each, Floor) else load_floor(each))
        if (floor.name, floor.hash) in floors:
            raise InputError(f"the floor {floor.name} is given twice; to play it again, ask for more games")
        floors[floor.name, floor.hash] = floor
    if not floors:
        raise InputError("there is no floor to play")
    return list(floors.values())


def _name_of(agent: str | AgentFunction, depth: int | None) -> str:
    if isinstance(agent, str):
        return f"{agent}-{depth}" if depth else agent
    function = agent.func if isinstance(agent, partial) else agent
    return getattr(function, "__name__", type(function).__name__).strip("<>")


def _beyond_name(agent: AgentFunction) -> object:
    """An agent is known by its name. Lambdas share theirs, and so do the partials of one function."""
    if isinstance(agent, partial):
        given = [*enumerate(agent.args), *sorted(agent.keywords.items())]
        return _beyond_name(agent.func), [pair for pair in given if isinstance(pair[1], str | int | float)]
    if getattr(agent, "__name__", None) != "<lambda>":
        return None
    code = agent.__code__
    return (
        code.co_code,
        code.co_names,
        [value for value in code.co_consts if isinstance(value, str | int | float | tuple)],
    )


def _tag(floor: Floor, labels: SharedLabels, own: object, shares_name: bool) -> str:
    """What an id needs besides the floor's name, the HP, the agent and the seed. A plain game needs nothing.

    `own` is all else that a function's games depend on, since those are recognised by their ids alone.
    """
    has_reps = None if labels.first_rep is None else 1
    is_labelled = labels.condition or labels.metadata or has_reps or labels.agent not in AGENTS
    more = (own, floor.rules, floor.engine and floor.engine.fingerprint) if own or floor.engine else None
    if not (more or is_labelled or shares_name or floor.rules not in (None, "game")):
        return ""
    return digest(floor.hash, labels.condition, sorted(labels.metadata.items()), has_reps, more)[:10]


def _result(floor: Floor, name: str, won_hps: Counter[int], hps: Counter[int]) -> PlayResult:
    wins = won_hps.total()
    mean = sum(hp * count for hp, count in won_hps.items()) / wins if wins else None
    return PlayResult(floor.name, name, hps.total(), wins, min(hps) if len(hps) == 1 else None, mean)


def _play_reference(
    match: Match, numbers: Iterator[int], agent: str, name: str, episodes: FloorEpisodes | None, max_states: int
) -> PlayResult:
    for spell_out in getattr(match, agent)():
        # Listing the turns of games takes longer than playing them, so it is done only if they are to be written.
        if episodes:
            for turns in spell_out():
                episodes.write_reference(next(numbers), turns)
    chance = chance_of_winning(match.board, max_states) if agent == "random" else None
    result = _result(match.board.floor, name, match.won_hps, match.final_hps)
    return replace(result, highest_level=match.highest_level, win_chance=chance)


def _play_own(
    floor: Floor, games: Iterable[OwnGame], agent: AgentFunction, name: str, episodes: FloorEpisodes | None
) -> PlayResult:
    won_hps, hps, stops, recalled = Counter[int](), Counter[int](), Counter[str | None](), 0
    for game in games:
        if episodes and _recall(game, episodes):
            recalled += 1
        else:
            _play_game(floor, game, agent, episodes)
            if game.stop.get("stopped_by") == ILLEGAL_ANSWER and not stops[ILLEGAL_ANSWER]:
                message = "%s, game %d, turn %d: the answer %s is no legal option, so the game is a failure"
                _log.warning(message, floor.name, game.number, len(game.turns) + 1, game.stop["stopped_with"])
        won_hps[game.state.hero.hp] += game.state.won
        hps[game.state.hero.hp] += 1
        stops[game.stop.get("stopped_by")] += 1
    if recalled:
        message = "%s: %d of %d games were taken from the file. If %s has changed since, give it another name"
        _log.warning(message, floor.name, recalled, hps.total(), name)
    return replace(
        _result(floor, name, won_hps, hps), illegal_answers=stops[ILLEGAL_ANSWER], turn_limits=stops[TURN_LIMIT]
    )


def _recall(game: OwnGame, episodes: FloorEpisodes) -> bool:
    """Whether the file holds this game to its end. If so, `game` is brought to that end."""
    earlier = episodes.earlier_own(game.number)
    if not earlier or earlier.cut_off:
        return False
    try:
        game.recall(earlier)
    except IllegalActionError as error:
        raise InputError(f"{episodes.file.path}: {earlier.id} does not replay: {error}; choose another file") from None
    return True


def _play_game(floor: Floor, game: OwnGame, agent: AgentFunction, episodes: FloorEpisodes | None) -> None:
    try:
        game.play(agent)
    except BaseException as error:
        kept = "No file was given to keep the games in."
        if episodes:
            kept = f"The games so far are in {episodes.file.path}; play again to go on."
        error.add_note(f"Stopped on {floor.name}, game {game.number}, turn {len(game.turns) + 1}. {kept}")
        raise
    finally:
        if episodes:
            episodes.write_own(game)
