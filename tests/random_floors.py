"""Seeded floors that are small enough for the naive game, and players for them."""

import json
import random

from mota_core.formats.floors.drawn import read_drawn

PLAIN = ["first strike", "magic", "solid", "double", "triple", "multi strike", "fixed damage", "break armour"]
HOSTILE = ["counter", "purify", "mimic", "vampire"]


def _monster(rng, abilities):
    monster = {"hp": rng.randint(3, 40), "atk": rng.randint(2, 14), "def": rng.randint(0, 8), "gold": rng.randint(0, 6)}
    monster["abilities"] = rng.sample(abilities, rng.choice([0, 0, 1, 1, 2, 3]))
    if "vampire" in monster["abilities"]:
        monster["vampire"] = rng.choice([0.1, 0.25, 1 / 3, 0.5])
    if "fixed damage" in monster["abilities"]:
        monster["fixed"] = rng.randint(1, 20)
    if "multi strike" in monster["abilities"] and rng.random() < 0.5:
        monster["strikes"] = rng.randint(1, 6)
    return monster


def random_floor(seed, things=10, side=4):
    """A third of them have stairs, a third a shop, and half the abilities that make a gain hurt."""
    rng = random.Random(seed)
    abilities = PLAIN + HOSTILE * rng.choice([0, 2])
    levels, goal = rng.choice([1, 1, 2]), rng.choice(["boss", "boss", "boss", "clear", "stairs"])
    width, height = side + rng.randint(0, 1), max(3, side - levels + 1)
    cells = [(level, x, y) for level in range(levels) for x in range(width) for y in range(height)]
    rng.shuffle(cells)
    placed = {}

    def place(symbol, level=None):
        if free := [at for at in cells if at not in placed and level in (None, at[0])]:
            placed[free[0]] = symbol

    place("@", 0)
    for level in range(levels - 1):
        place("^", level)
        place("v", level + 1)
    place({"boss": "Z", "clear": "1", "stairs": "^"}[goal], levels - 1)
    if rng.random() < 0.33:
        place("$")
    for _ in range(things):
        place(rng.choice("1122334455YYBIyybaaddmppq"))
    for _ in range(rng.randint(0, len(cells) // 4)):
        place("#")
    return {
        "goal": goal,
        "map": [
            ["".join(placed.get((n, x, y), ".") for x in range(width)) for y in range(height)] for n in range(levels)
        ],
        "hero": {
            "hp": rng.randint(15, 12 * things),
            "atk": rng.randint(7, 12),
            "def": rng.randint(1, 6),
            "mdef": rng.choice([0, 0, 3]),
            "gold": rng.randint(0, 6),
            "yellow": rng.randint(0, 1),
        },
        "monsters": {**{s: _monster(rng, abilities) for s in "12345"}, "Z": _monster(rng, abilities) | {"boss": True}},
        "items": {
            "a": {"atk": rng.randint(1, 6)},
            "d": {"def": rng.randint(1, 4)},
            "m": {"mdef": rng.randint(1, 8)},
            "p": {"hp": rng.randint(5, 40)},
            "q": {"hp": rng.randint(0, 60), "atk": rng.randint(0, 1)},
        },
        "shop": {
            "price": rng.randint(4, 8),
            "rise": rng.randint(1, 4),
            "hp": rng.choice([0, 20]),
            "atk": 2,
            "def": 2,
            "mdef": rng.choice([0, 3]),
        },
    }


def as_toml(floor):
    def toml(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f'"{key}" = {toml(inner)}' for key, inner in value.items()) + "}"
        return json.dumps(value)

    drawing = floor | {"map": ["\n".join(rows) for rows in floor["map"]]}
    return "".join(f"{key} = {toml(value)}\n" for key, value in drawing.items())


def as_floor(floor):
    return read_drawn(as_toml(floor), "random")


def random_play(game, rng, takes_items, skill=0.6):
    """The actions of one game. A player that takes items does so at once; the other leaves them lying."""
    state, actions = game.start, []
    while moves := game.moves(state):
        items = [action for action in moves if game.is_item(action)]
        others = [action for action in moves if action not in items]
        choices = (items or others) if takes_items else (others or items) if rng.random() < 0.7 else list(moves)
        if rng.random() < skill:
            choices = [action for action in choices if game.value(moves[action])] or choices
        actions.append(rng.choice(choices))
        state = moves[actions[-1]]
    return actions


def maze_floor(seed, rooms):
    """A square of `rooms` by `rooms` items between guarded gaps, with HP scarce enough to matter."""
    rng, side = random.Random(seed), 2 * rooms - 1
    grid = [["#"] * side for _ in range(side)]
    for row in range(0, side, 2):
        for column in range(0, side, 2):
            grid[row][column] = rng.choice("aaadddppqy")
            if column + 1 < side and (row == 0 or rng.random() < 0.7):
                grid[row][column + 1] = rng.choice("12345")
            if row + 1 < side:
                grid[row + 1][column] = rng.choice("12345Y")
    grid[0][0], grid[-1][-1] = "@", "Z"
    monsters = {f"{n}": {"hp": 25 + 12 * n, "atk": 9 + rooms * n, "def": n + 1} for n in range(1, 6)}
    return {
        "goal": "boss",
        "map": [["".join(row) for row in grid]],
        "hero": {"hp": 350 * rooms, "atk": 12, "def": 6, "yellow": 1},
        "monsters": monsters | {"Z": {"hp": 50 * rooms, "atk": 8 * rooms, "def": 10, "boss": True}},
        "items": {"a": {"atk": 1}, "d": {"def": 1}, "p": {"hp": 60}, "q": {"hp": 150}},
    }
