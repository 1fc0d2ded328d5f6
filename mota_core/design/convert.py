"""Translates between the floor formats, and writes the state of an episode out as a floor."""

import logging
import os
from pathlib import Path

from msgspec.structs import replace

from mota_core.formats.engine_file import EngineFile, read_engine
from mota_core.formats.floors.drawn import check_unscripted, write_drawn
from mota_core.formats.floors.numeric import read_numeric, write_numeric
from mota_core.game.episode import Episode
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.pieces import Kind
from mota_core.jit.fingerprint import digest

_log = logging.getLogger(__name__)


def floor_file(floor: Floor, target: Path) -> tuple[bytes, list[str]]:
    """The floor in the format that the ending chooses, and the names that this format cannot keep."""
    try:
        if target.suffix.lower() == ".toml":
            return write_drawn(floor).encode(), []
        if target.suffix.lower() != ".txt":
            raise InputError("the name must end in .toml for a drawn floor, or .txt for a numeric one")
        text = write_numeric(floor)
        pairs = zip(floor.nodes, read_numeric(text, floor.name).nodes, strict=True)
        return text.encode(), sorted({ours.name for ours, theirs in pairs if ours.name != theirs.name})
    except InputError as error:
        raise InputError(f"{target}: {error}", error.code) from None


def save_floor(floor: Floor, path: str | os.PathLike[str], *, force: bool = False) -> list[str]:
    """Write a floor to a file.

    Args:
        floor: The floor to write. No floor file can hold a tower.
        path: Ends in `.toml` for the drawn format, or in `.txt` for the numeric one. If a file there holds something
            else, a copy of it is kept beside it, under a name that ends in `.bak`.
        force: Keep no such copy.

    Returns:
        The names of monsters and items that the format could not keep.

    Raises:
        InputError: The path has another ending, or the format cannot hold something that matters to play. Nothing is
            written then.
    """
    target = Path(path)
    content, lost = floor_file(floor, target)
    if not force and target.is_file() and (old := target.read_bytes()) not in (b"", content):
        copy = target.with_name(f"{target.name}.{digest(old)[:8]}.bak")
        copy.write_bytes(old)
        _log.warning("%s held something else, which is kept as %s", target, copy)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content)
    return lost


def floor_at_turn(episode: Episode, floor: Floor, turn: int) -> Floor:
    """The game after that turn, or at its start for turn 0, as a floor with the same value."""
    from mota_core.analysis.replaying import replay_episodes
    from mota_core.encoding.board import Board

    check_unscripted(floor)
    board = Board(floor)
    replayed = replay_episodes(board, [episode])
    numbers = [played.number if played else 0 for played in replayed.turns]
    if turn not in numbers:
        cause = f"; at turn {found.turn} {found.message}" if (found := replayed.divergences.get(0)) else ""
        raise InputError(f"{episode.id} replays turns 0 to {numbers[-1]}, not {turn}{cause}")
    state = replayed.plays.state(row := numbers.index(turn))
    if state.won or state.hero.hp <= 0:
        raise InputError(f"{episode.id}: the game is over after turn {turn}; choose an earlier one")
    played = [floor.nodes[node] for node in map(replayed.plays.moves.get, range(row + 1)) if node is not None]
    purchases = sum(node.kind == Kind.SHOP for node in played)
    nodes = tuple(
        replace(node, price=node.price._replace(gold=node.price.gold + purchases * node.price_rise))
        for index, node in enumerate(floor.nodes)
        if not state.is_cleared(index)
    )
    start = next((node.at for node in reversed(played) if node.leaves), floor.start)
    return replace(floor, nodes=nodes, hero=state.hero, start=start)


def load_turn(
    log: str | os.PathLike[str],
    turn: int,
    *,
    episode: str | None = None,
    floors: str | os.PathLike[str] | None = None,
    engine: EngineFile = None,
) -> Floor:
    """Return the state after one turn of a logged episode, as a `Floor` that starts there and has the same value.

    Args:
        log: The file that holds the episode.
        turn: The number of the turn, or 0 for the start.
        episode: The episode's id, if the file holds several.
        floors: The folder in which to look for the floor, if the log holds no map.
        engine: A Python file whose function `damage` replaces the formula.

    Raises:
        InputError: The episode or its floor cannot be read, the episode does not replay as far as that turn, the game
            is over by then, or it was played in a tower.
    """
    from mota_core.analysis.single import Lookup, load_episode

    loaded = load_episode(Path(log), Lookup(Path(floors) if floors else None, engine=read_engine(engine)), episode)
    return floor_at_turn(loaded.episode, loaded.floor, turn)
