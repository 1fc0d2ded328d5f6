"""Steps a second of the Gymnasium environment on one core, with the naive game as the baseline."""

import argparse
import random
import time
import tomllib
from collections.abc import Callable
from pathlib import Path

import gymnasium

from benchmarks.measure import SHARED, report
from mota_core import load_floor
from mota_core.formats.floors.drawn import write_drawn
from tests import naive

TARGET = 20_000


def rate(play: Callable[[int], None], steps: int) -> float:
    """The median of three runs in CPU time, after one that loads the kernels."""
    play(100)
    seconds = []
    for _ in range(3):
        began = time.process_time()
        play(steps)
        seconds.append(time.process_time() - began)
    return steps / sorted(seconds)[1]


def in_environment(**options: object) -> Callable[[int], None]:
    """Random legal actions. Choosing them and the resets count too."""
    env, rng = gymnasium.make("mota_core:MagicTower-v0", **options), random.Random(0)

    def play(steps: int) -> None:
        _, info = env.reset(seed=rng.randrange(10**6))
        for _ in range(steps):
            _, _, over, _, info = env.step(rng.choice(info["action_mask"].nonzero()[0]))
            if over:
                _, info = env.reset()

    return play


def in_naive_game(path: Path) -> Callable[[int], None]:
    """The same player. The naive game builds no observation, and remembers what is in reach."""
    drawn, rng = tomllib.loads(write_drawn(load_floor(path))), random.Random(0)
    game = naive.Game(drawn | {"map": [["".join(row.split()) for row in drawn["map"].splitlines()]]})
    game.moves = game.moves.__wrapped__  # a baseline must work out each step

    def play(steps: int) -> None:
        moves = first = game.moves(game.start)
        for _ in range(steps):
            moves = game.moves(rng.choice(list(moves.values())))
            if not any(after.hero.hp > 0 for after in moves.values()):
                moves = first

    return play


def main(simple: Path) -> None:
    ours, baseline = rate(in_environment(floor=simple), 100_000), rate(in_naive_game(simple), 10_000)
    report("the environment on simple", f"{ours:,.0f} steps a second, {ours / TARGET:.1f} times the target")
    report(
        "the naive game on simple",
        f"{baseline:,.0f} steps a second; the environment is {ours / baseline:.1f} times that",
    )
    for what, steps, options in (
        ("with dense rewards", 10_000, {"floor": simple, "reward": "dense"}),
        ("with text observations", 2_000, {"floor": simple, "observation": "text"}),
        ("on a new generated floor for each episode", 5_000, {}),
    ):
        report(what, f"{rate(in_environment(**options), steps):,.0f} steps a second")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--floors", type=Path, default=SHARED / "floors", help="the thesis's floors")
    main(parser.parse_args().floors / "simple.txt")
