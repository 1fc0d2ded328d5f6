"""Seeded mota-js projects of a few tiles, full of events, trades and odd stairs."""

import json
import random

WIDTH, HEIGHT = 5, 3
WALL, DOOR, UP, DOWN, MAN, BOSS, POTION, RED_GEM, BLUE_GEM, KEY, ELIXIR, LAMP, FLY = range(1, 14)
MONSTERS = {20: "bat", 21: "slime", 22: "leech", BOSS: "boss"}
ITEMS = {
    POTION: ("potion", {"cls": "items", "itemEffect": "core.status.hero.hp += 40"}),
    RED_GEM: ("redGem", {"cls": "items", "itemEffect": "core.status.hero.atk += 2"}),
    BLUE_GEM: ("blueGem", {"cls": "items", "itemEffect": "core.status.hero.def += 2"}),
    ELIXIR: ("elixir", {"cls": "items", "itemEffect": "core.status.hero.hp *= 2"}),
    KEY: ("yellowKey", {"cls": "tools"}),
    LAMP: ("lamp", {"cls": "constants"}),
    FLY: ("fly", {"cls": "constants"}),
}
TILES = {
    WALL: {"cls": "animates", "id": "wall"},
    DOOR: {"cls": "animates", "id": "yellowDoor", "trigger": "openDoor", "doorInfo": {"keys": {"yellowKey": 1}}},
    UP: {"cls": "terrains", "id": "upFloor"},
    DOWN: {"cls": "terrains", "id": "downFloor"},
    MAN: {"cls": "npcs", "id": "man"},
    **{number: {"cls": "enemys", "id": name} for number, name in MONSTERS.items()},
    **{number: {"cls": "items", "id": name} for number, (name, _) in ITEMS.items()},
}
GOLD, EXP, KEYS = "status:money", "status:exp", "item:yellowKey"
HIDE = {"type": "hide"}
TABLES = "events", "changeFloor", "afterBattle", "afterGetItem", "afterOpenDoor", "autoEvent"


def _set(name, value, operator="="):
    return {"type": "setValue", "name": name, "operator": operator, "value": str(value)}


def _trade(paid, price, bought, amount):
    return {"need": f"{paid}>={price}", "action": [_set(paid, price, "-="), _set(bought, amount, "+=")]}


class _Builder:
    """Each floor is a corridor along the middle row, with a niche above and below every other tile."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.ids = [f"L{number}" for number in range(rng.choice([1, 2, 2, 3, 3]))]
        self.has_flying = len(self.ids) > 1 and rng.random() < 0.4
        self.levels, self.free, self.things = [], [], []
        for number in range(len(self.ids)):
            is_open = rng.random() < 0.15
            rows = [[0 if y == 1 or is_open or x % 2 == 0 else WALL for x in range(WIDTH)] for y in range(HEIGHT)]
            tables = {name: {} for name in TABLES}
            self.levels.append({"map": rows, "canFlyTo": rng.random() < 0.8, "downFloor": [0, 1], **tables})
            self.free += [(number, x, y) for y in range(HEIGHT) for x in range(WIDTH) if not rows[y][x]]
            self.free.remove((number, 0, 1))
        self.start = 0 if self.has_flying or rng.random() < 0.85 else len(self.ids) - 1

    def put(self, tile, at=None):
        at = at or self.rng.choice(self.free)
        self.free.remove(at)
        self.levels[at[0]]["map"][at[2]][at[1]] = tile
        return at

    def write(self, table, at, entry):
        self.levels[at[0]][table][f"{at[1]},{at[2]}"] = entry

    def stair(self, tile, at, level, place):
        self.write("changeFloor", self.put(tile, at), {"floorId": self.ids[level], "loc": place})

    def add_stairs(self, top_has_its_own=False):
        rng, top = self.rng, len(self.ids) - 1
        for level in range(top + 1):
            self.free.remove((level, 4, 1))
        for level in range(top + 1):
            if level < top:
                skips = not self.has_flying and rng.random() < 0.15
                self.stair(UP, (level, 4, 0), top if skips else level + 1, rng.choice([[0, 1]] * 5 + [[4, 1]]))
            if level and not (top_has_its_own and level == top) and rng.random() < (0.3 if self.has_flying else 0.7):
                lower = level - 1 if rng.random() < 0.8 else 0
                self.stair(DOWN, (level, rng.choice([0, 0, 0, 2]), 0), lower, rng.choice([[4, 1]] * 3 + [[0, 1]]))

    def command(self, kind, at):
        return {"type": kind, "loc": [list(at[1:])], "floorId": self.ids[at[0]]}

    def gift(self):
        gifts = ("status:hp", 25), ("status:atk", 2), ("status:def", 1), (GOLD, 3), (EXP, 2), (KEYS, 1)
        return _set(*self.rng.choice(gifts), "+=")

    def condition(self):
        return self.rng.choice(["flag:a", "flag:a", "flag:b", "flag:a==0", "item:lamp", "flag:a && flag:b"])

    def effect(self, own, hidden):
        rng, roll = self.rng, self.rng.random()
        if roll < 0.3:
            return _set(rng.choice(["flag:a", "flag:b"]), "true")
        if roll < 0.45:
            return self.command("hide", rng.choice([at for at, _ in self.things if at != own and at not in hidden]))
        if roll < 0.6 and hidden and own not in hidden:
            return self.command("show", hidden.pop())
        if roll < 0.75:
            stat, value = rng.choice([("atk", 2), ("atk", 16), ("def", 3), ("hp", 25), ("money", 6)])
            return {"type": "setEnemy", "id": rng.choice(["bat", "boss", "boss"]), "name": stat, "value": value}
        return self.gift()

    def branch(self, commands):
        return {"type": "if", "condition": self.condition(), "true": commands}

    def talk(self, at, hidden):
        rng, roll = self.rng, self.rng.random()
        if roll < 0.25:
            return [{"type": "openShop", "id": "shop"}]
        if roll < 0.4:
            offer = _trade(rng.choice([GOLD, EXP, KEYS]), 1, rng.choice(["status:atk", "status:hp"]), 4)
            return [{"type": "if", "condition": offer["need"], "true": [*offer["action"], HIDE]}]
        if roll < 0.5:
            return [{"type": "if", "condition": "item:lamp", "true": [_set("item:lamp", 0), self.gift()]}]
        if roll < 0.6:
            first = [_set("switch:A", "true"), self.gift()]
            return [{"type": "if", "condition": "switch:A", "true": [self.gift(), HIDE], "false": first}]
        commands = [self.effect(at, hidden), self.gift(), HIDE]
        return [self.branch(commands)] if roll < 0.85 else commands

    def add_things(self, count):
        rng = self.rng
        self.write("afterBattle", self.put(BOSS, (len(self.ids) - 1, 4, 2)), [{"type": "win"}])
        tiles = rng.choices([20, 20, 21, 22, DOOR, MAN, MAN, MAN, POTION, POTION, RED_GEM, BLUE_GEM, KEY], k=count)
        tiles += [tile for tile in (ELIXIR, LAMP) if rng.random() < 0.25] + [FLY] * self.has_flying
        for tile in tiles[-len(self.free) :]:
            niches = [at for at in self.free if at[2] != 1]
            early = [at for at in self.free if at[0] == 0]
            places = (niches if tile == MAN else early if tile == FLY and rng.random() < 0.8 else []) or self.free
            self.things.append((self.put(tile, rng.choice(places)), tile))
        hidden = [at for at, tile in self.things if tile in ITEMS and at[2] != 1 and rng.random() < 0.2]
        for at in hidden:
            self.write("events", at, {"enable": False, "data": []})
        for at, tile in self.things:
            if tile == MAN:
                self.write("events", at, self.talk(at, hidden))
            elif rng.random() < 0.4:
                table = "afterBattle" if tile in MONSTERS else "afterOpenDoor" if tile == DOOR else "afterGetItem"
                commands = [self.effect(at, hidden)]
                self.write(table, at, [self.branch(commands)] if rng.random() < 0.25 else commands)

    def add_excursion(self):
        """The top floor's way back lies behind a wall, which falls with one monster."""
        top = len(self.ids) - 1
        self.levels[top]["canFlyTo"] = False
        for at in [at for at in self.free if at[0] == top and at[1] == 3 and at[2] != 1]:
            self.put(WALL, at)
        wall, keeper = self.put(WALL, (top, 3, 1)), self.put(21, (top, 2, 2))
        self.write("afterBattle", keeper, [self.command("hide", wall)])
        self.stair(DOWN, (top, 4, 0), top - 1, [4, 1])

    def add_gate(self):
        """A wall that falls after some kills, by a counter or by an automatic event that looks at the map."""
        rng = self.rng
        wall = self.put(WALL, rng.choice([at for at in self.free if at[1:] in ((1, 1), (3, 1))]))
        early = [at for at in self.free if at[:2] < wall[:2]]
        guards = [self.put(rng.choice([20, 21]), at) for at in rng.sample(early, min(len(early), rng.randint(2, 3)))]
        opening, style = [self.command("hide", wall)], rng.choice(["counter", "counted event", "map"])
        condition = f"flag:kills{rng.choice(['==', '>='])}{rng.randint(1, len(guards))}"
        if style == "map":
            tests = (f"core.getBlockId({x},{y},'{self.ids[level]}')===null" for level, x, y in guards)
            condition = rng.choice([" && ", " && ", " || "]).join(tests)
        for guard in guards * (style != "map"):
            check = [{"type": "if", "condition": condition, "true": opening}] * (style == "counter")
            self.write("afterBattle", guard, [_set("flag:kills", 1, "+="), *check])
        if style != "counter":
            self.write("autoEvent", wall, {"0": {"condition": condition, "data": opening}})

    def enemies(self):
        rng, found = self.rng, {}
        for name in MONSTERS.values():
            stats = {"hp": rng.randint(5, 25), "atk": rng.randint(1, 12), "def": rng.randint(0, 5)}
            found[name] = stats | {"money": rng.randint(0, 3), "exp": rng.randint(0, 1), "special": rng.randint(0, 2)}
        found["leech"] |= {"special": 11, "vampire": 0.25}
        return found

    def data(self):
        rng = self.rng
        offers = [
            _trade(GOLD, 3, KEYS, 1),
            _trade(KEYS, 1, *rng.choice([(GOLD, 1), ("status:atk", 3)])),
            _trade(EXP, 2, GOLD, 4),
            _trade(GOLD, 4, "status:hp", 30),
            _trade(EXP, 2, "status:def", 2),
        ]
        hero = {"hp": rng.randint(30, 150), "atk": 6, "def": 1, "money": rng.randint(0, 4), "loc": {"x": 0, "y": 1}}
        hero["items"] = {"constants": {"fly": int(self.has_flying and rng.random() < 0.2)}}
        shops = [{"id": "shop", "choices": rng.sample(offers, 3)}]
        first = {"floorId": self.ids[self.start], "hero": hero, "shops": shops}
        return {"main": {"floorIds": self.ids}, "firstData": first}


def write_random_tower(folder, seed, things=6, feature=None):
    """`feature` is "gate" or "excursion"; the second needs two floors, and is left out of a tower with one."""
    builder = _Builder(seed)
    has_excursion = feature == "excursion" and builder.start < len(builder.ids) - 1
    builder.add_stairs(has_excursion)
    if has_excursion:
        builder.add_excursion()
    if feature == "gate":
        builder.free.remove(boss := (len(builder.ids) - 1, 4, 2))
        builder.add_gate()
        builder.free.append(boss)
    builder.add_things(things)
    files = {"data": builder.data(), "maps": TILES, "enemys": builder.enemies(), "items": dict(ITEMS.values())}
    files |= {f"floors/{name}": level for name, level in zip(builder.ids, builder.levels, strict=True)}
    (folder / "floors").mkdir(parents=True)
    for name, value in files.items():
        (folder / f"{name}.js").write_text(f"var x = {json.dumps(value)}\n")
    return folder
