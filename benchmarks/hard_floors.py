"""Five maps from another solver, against the results of its own routes."""

import argparse
import time
from pathlib import Path

import mota_core
from benchmarks.measure import SHARED, report

KNOWN = {"zj_xk1": 2, "test1": 86_720, "hgc-xl": 1_338, "rubbish2": 763_672, "tylh-klxj": 369}


def main(folder: Path, max_states: int) -> None:
    for name, known in KNOWN.items():
        floor, began = mota_core.load_floor(folder / f"{name}.toml"), time.perf_counter()
        found = mota_core.solve(floor, max_states=max_states)
        proof = "proven" if found.exact else f"at most {found.upper_bound:,}"
        cost = f"{found.states:,} states in the last search, {time.perf_counter() - began:.1f} s in all"
        report(f"{name} (known: {known:,})", f"{found.optimum or 0:,}, {proof}; {cost}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--floors", type=Path, default=SHARED / "hard-floors")
    parser.add_argument("--max-states", type=int, default=2_000_000)
    arguments = parser.parse_args()
    main(arguments.floors, arguments.max_states)
