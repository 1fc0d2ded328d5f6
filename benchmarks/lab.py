"""The floor lab, against its stated targets."""

import argparse
import tempfile
from pathlib import Path

import mota_core
from benchmarks.measure import SHARED, median_seconds, report, seconds


def write_floors(count: int, tight: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for floor, _ in mota_core.generate(count, seed=7, tight=tight):
            mota_core.save_floor(floor, Path(folder, f"{floor.name}.txt"))


def main(floors: Path) -> None:
    simple = mota_core.load_floor(floors / "simple.txt")
    rate = 10**6 / median_seconds(lambda: mota_core.play(simple, "random", 10**6), 3)
    report("random play on simple", f"{rate:,.0f} games a second, {rate / 200_000:.1f} times the target")
    report("its exact chance of winning", f"{mota_core.play(simple, 'random').win_chance:.3g}")
    rate = 1000 / median_seconds(lambda: write_floors(1000, tight=False), 3)
    report("generating and writing floors", f"{rate:,.0f} a second, {rate / 100:.1f} times the target")
    write_floors(1, tight=True)
    taken = seconds(lambda: write_floors(10, tight=True))
    report("ten tight floors", f"{taken:.0f} s, {taken / 60:.2f} of the target")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--floors", type=Path, default=SHARED / "floors", help="the thesis's floors")
    main(parser.parse_args().floors)
