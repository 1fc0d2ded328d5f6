"""A few episodes that between them fill every table, figure and page."""

from msgspec.structs import replace

import mota_core
from tests.commands import mota
from tests.run_logs import run_log, turns_of, write_json
from tests.yard import BAT, BOSS, FLOOR, GEM, SLIME

HOSTILE = "=1+1 | <img src=x onerror=alert(1)> </script> \\input{x} 50% & $_#^~ [模型]"
# With 80 HP the bat is only a waste: 34 HP are left at best, and 14 after it.
ROOMY = replace(FLOOR.with_hp(80), name="roomy")


def game(moves, floor=FLOOR, model=HOSTILE, **first_turn):
    log = run_log(mota_core.start(floor), moves, model, lambda turn: f"Turn {turn}: {HOSTILE}")
    turns_of(log)[0].update(first_turn)
    return log


def build(folder):
    logs = {
        "won": game([SLIME, GEM, BOSS]),
        "saved": game([SLIME, GEM, BOSS], corrected_from=2, corrected_from_label="Fight Bat at (2,1)"),
        "thrown": game([BAT, SLIME, GEM], corrected_from=1, corrected_from_label="Fight Slime at (1,0)"),
        "died": game([SLIME, BOSS]),
        "unfinished": game([SLIME]),
        "diverged": game([SLIME, GEM, BOSS], hero={"hp": 1}),
        "a #50% slip": game([BAT, SLIME, BOSS], ROOMY, "plain"),
    }
    for name, log in logs.items():
        write_json(folder / "logs" / f"{name}.json", log)
    runs = [{"run_log": f"{name}.json"} for name in list(logs)[:-1]] + [{"error": "timeout"}]
    write_json(folder / "results" / "a.json", {"label": "a", "config": {"floor": "yard.txt"}, "runs": runs})
    mota("run", "--episodes", "logs", "--results", "results", "--outputs", "out", cwd=folder)
