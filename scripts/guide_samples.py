"""Writes the guide's episodes. Two scripted players move optimally, but sometimes slip and move at random."""

import json
import random
from pathlib import Path

import mota_core

ROOT = Path(__file__).parent.parent
SLIP_CHANCES = {"careful": 0.1, "hasty": 0.4}
FLOORS = "courtyard.toml", "crypt.toml", "tight1_02.txt"
REPS = 10


def play(table: mota_core.ValueTable, slip_chance: float, chance: random.Random) -> list[list[int]]:
    state, played = table.start, []
    while not state.won and (safe := [action for action in state.actions() if state.cost(action) < state.hero.hp]):
        values = table.options(state)
        pickups = [action for action in safe if action.kind == "collect"]
        if not pickups and chance.random() < slip_chance:
            action = chance.choice(safe)
        else:
            action = max(safe, key=lambda option: (values[option].best or 0, option in pickups))
        state = state.play(action)
        played.append([action.x, action.y])
    return played


for condition, slip_chance in SLIP_CHANCES.items():
    folder = ROOT / "samples" / condition
    folder.mkdir(parents=True, exist_ok=True)
    for name in FLOORS:
        floor = mota_core.load_floor(ROOT / "floors" / name)
        table = mota_core.ValueTable(floor)
        with (folder / f"{floor.name}.jsonl").open("w", encoding="utf-8") as file:
            for rep in range(1, REPS + 1):
                episode = {
                    "episode": f"{condition}_{floor.name}_{rep}",
                    "floor": floor.name,
                    "agent": "scripted",
                    "condition": condition,
                    "metadata": {"rep": rep, "slip_chance": slip_chance},
                    "actions": play(table, slip_chance, random.Random(f"{floor.name} {rep}")),
                }
                print(json.dumps(episode, separators=(",", ":")), file=file)
