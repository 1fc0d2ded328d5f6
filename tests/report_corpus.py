"""A few episodes that between them fill every table, figure and page."""

import json
import shutil
from pathlib import Path

from msgspec.structs import replace

import mota_core
from tests.commands import mota
from tests.run_logs import closed, run_log, turns_of, write_json
from tests.yard import BAT, BOSS, FLOOR, GEM, SLIME

HOSTILE = "=1+1 | <img src=x onerror=alert(1)> </script> \\input{x} 50% & $_#^~ [模型]"
# With 80 HP the bat is only a waste: 34 HP are left at best, and 14 after it.
ROOMY = replace(FLOOR.with_hp(80), name="roomy")
SAMPLES = Path(__file__).resolve().parent.parent
SMALL_BUDGET = 20


def game(moves, floor=FLOOR, model=HOSTILE, **first_turn):
    log = run_log(mota_core.start(floor), moves, model, lambda turn: f"Turn {turn}: {HOSTILE}")
    turns_of(log)[0].update(first_turn)
    return log


def _write_yard_games(folder):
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


def build(folder):
    _write_yard_games(folder)
    mota("run", "--episodes", "logs", "--results", "results", "--outputs", "out", "--floor-pdfs", cwd=folder)


def build_review(folder):
    """The same games and the samples of two floors, judged on a small budget in `bracketed`, and then fully in `out`.

    So `out` has changed values. It also has the episode `added`, lacks `gone`, and has a long list of problems.
    """
    _write_yard_games(folder)
    shutil.copytree(SAMPLES / "floors" / "lighthouse", folder / "floors" / "lighthouse")
    shutil.copy(SAMPLES / "floors" / "market.toml", folder / "floors")
    for floor in ("lighthouse", "market"):
        paths = sorted((SAMPLES / "episodes").glob(f"{floor}.*.jsonl"))
        episodes = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
        labelled = [each | {"condition": "a" if each["agent"] == "random" else "b"} for each in episodes]
        (folder / "logs" / f"{floor}.jsonl").write_text("\n".join(map(json.dumps, labelled)))
    run = "run", "--episodes", "logs", "--results", "results", "--floors", "floors", "--outputs", "out"
    run += "--compare", "condition", "--figure-floors", 1
    gone = write_json(folder / "logs" / "gone.json", game([SLIME, GEM]))
    mota(*run, "--max-states", SMALL_BUDGET, cwd=folder)
    shutil.copytree(folder / "out", folder / "bracketed", ignore=shutil.ignore_patterns(".*"))
    gone.unlink()
    write_json(folder / "logs" / "added.json", closed(game([BAT], model="quitter")))
    for number in range(21):  # only 100 problems are listed for each file
        (folder / "logs" / f"bad{number}.jsonl").write_text("{}\n" * 100)
    mota(*run, cwd=folder)
