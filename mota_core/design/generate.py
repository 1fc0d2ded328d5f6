"""Generates floors. For tight ones it runs the design loop: solve, set the start HP, try the agents, change a tile."""

import math
from collections.abc import Iterator
from random import Random

import numpy as np

from mota_core.agents.heuristic import heuristic_game
from mota_core.agents.random_play import chance_of_winning, random_games
from mota_core.design import nine_rooms_kernels
from mota_core.design.check import MAX_SLACK, RANDOM_GAMES, start_hps
from mota_core.design.nine_rooms import accepted_layouts, floor_of
from mota_core.design.nine_rooms_kernels import BOSS, DOOR, FIRST_GUARD, FIRST_MONSTER, GROUND, SIDE, START, WALL
from mota_core.encoding.board import Board
from mota_core.formats.engine_file import EngineFile, read_engine
from mota_core.game.errors import InputError
from mota_core.game.floor import Engine, Floor
from mota_core.game.limits import PIPELINE_BUDGET
from mota_core.jit.arrays import Ints
from mota_core.values.solve import solve

_RARE = 2e-5  # at this chance of winning, 500 random games almost surely all lose, whatever their seed
_CHANGES_PER_DRAFT = 60
_ON_WALLS = np.array([3 in (cell % SIDE % 4, cell // SIDE % 4) for cell in range(START)])


def _changed(tiles: Ints, rng: Random) -> Ints:
    """A copy with one random change: another obstacle in a gap between rooms, or a thing in a room moved."""
    tiles, board = tiles.copy(), tiles[:START]
    if rng.random() < 0.5:
        guard = rng.randrange(FIRST_MONSTER, FIRST_MONSTER + nine_rooms_kernels.MONSTER_KINDS)
        gap = rng.choice(np.flatnonzero(_ON_WALLS & (board != WALL)).tolist())
        tiles[gap] = rng.choice(
            [FIRST_GUARD, FIRST_GUARD + 1] if _borders_lair(board, gap) else [int(DOOR), guard, guard]
        )
        return tiles
    lair = _room(int(board.argmax()))
    source = rng.choice(np.flatnonzero(~_ON_WALLS & (board != GROUND) & (board != BOSS)).tolist())
    free = (cell for cell in np.flatnonzero(~_ON_WALLS & (board == GROUND)).tolist() if cell != tiles[START])
    target = rng.choice([cell for cell in free if _room(cell) not in (lair, _room(int(tiles[START])))])
    tiles[source], tiles[target] = GROUND, tiles[source]
    return tiles


def _room(cell: int) -> tuple[int, int]:
    return cell % SIDE // 4, cell // SIDE // 4


def _borders_lair(board: Ints, gap: int) -> bool:
    step = 1 if gap % SIDE % 4 == 3 else SIDE
    return _room(int(board.argmax())) in (_room(gap - step), _room(gap + step))


def _tightened(tiles: Ints, name: str, engine: Engine | None) -> tuple[float, Floor]:
    """The layout at its best start HP, and how far it then is from the targets: 0 if it meets them."""
    floor = floor_of(tiles, name, engine)
    if Board(floor).hazards.hp_can_hurt:
        raise InputError("under this formula more HP may be worse, so no floor can be tightened", "unsupported")
    _, hp = start_hps(floor, MAX_SLACK, PIPELINE_BUDGET)
    if hp is None:
        return math.inf, floor
    board = Board(floor := floor.with_hp(hp))
    distance = max(0.0, math.log((chance_of_winning(board, PIPELINE_BUDGET) or 1) / _RARE))
    if not distance:
        lucky = any(board.has_won(games.ends).any() for games in random_games(board, RANDOM_GAMES, 0))
        distance += lucky or any(state.won for _, state in heuristic_game(board))
    return distance, floor


def _tight_floor(drafts: Iterator[tuple[Ints, int]], rng: Random, name: str, engine: Engine | None) -> Floor:
    while True:
        tiles, _ = next(drafts)
        distance, floor = _tightened(tiles, name, engine)
        for _ in range(_CHANGES_PER_DRAFT if distance < math.inf else 0):
            if not distance:
                return floor
            trial = _changed(tiles, rng)
            if (found := _tightened(trial, name, engine))[0] <= distance:
                tiles, (distance, floor) = trial, found


def generate(
    count: int, seed: int = 0, *, tight: bool = False, engine: EngineFile = None
) -> Iterator[tuple[Floor, int]]:
    """Generate random floors of nine rooms.

    Args:
        count: How many floors to make.
        seed: The same seed gives the same floors.
        tight: Adjust each floor until it meets the four targets of `check`. Otherwise its optimum is from 1 to 250.
        engine: A Python file whose function `damage` replaces the formula.

    Yields:
        Each floor, with its optimum.
    """
    engine = read_engine(engine)
    drafts, rng = accepted_layouts(seed, engine), Random(seed)
    for number in range(1, count + 1):
        name = f"{'tight' if tight else 'gen'}{seed}_{number:0{max(2, len(str(count)))}}"
        if tight:
            floor = _tight_floor(drafts, rng, name, engine)
            yield floor, solve(floor).upper_bound
        else:
            tiles, optimum = next(drafts)
            yield floor_of(tiles, name, engine), optimum
