"""A mota-js tower played by running its events on its tiles. It shares no code with the product."""

import json
import re
from functools import cache, partial
from types import SimpleNamespace

from tests import naive

ABILITIES = {1: "first strike", 2: "magic", 11: "vampire"}
STEPS = (1, 0), (-1, 0), (0, 1), (0, -1)


def read(path):
    text = path.read_text(encoding="utf-8")
    return json.loads(text[text.index("{") : text.rindex("}") + 1])


def _all_but_hp(state):
    values = frozenset(item for item in state.values.items() if item[1] and item[0] != "status:hp")
    return values, frozenset(state.changed.items()), state.won


class Tower:
    """With `thesis`, as the thesis's final engine plays the 24-floor tower."""

    def __init__(self, folder, thesis=False):
        self.data, self.tiles, self.enemies, self.items = (
            read(folder / f"{n}.js") for n in ("data", "maps", "enemys", "items")
        )
        self.ids, self.thesis, self._offers = self.data["main"]["floorIds"], thesis, cache(self._list_offers)
        self._flights, self._explored = cache(self._list_flights), {}
        self.levels = [read(folder / "floors" / f"{name}.js") for name in self.ids]
        hero = self.data["firstData"]["hero"]
        values = {f"status:{name}": hero.get(name, 0) for name in ("hp", "atk", "def", "mdef", "money", "exp")}
        values |= {f"item:{name}": count for kind in hero.get("items", {}).values() for name, count in kind.items()}
        at = self.ids.index(self.data["firstData"]["floorId"]), hero["loc"]["x"], hero["loc"]["y"]
        self.start = SimpleNamespace(values=values, changed={}, at=at, won=False)
        if thesis:
            self._run(self.start, (0, 6, 9), self._event((0, 6, 9)))
            self.start.changed[16, 5, 5] = 1

    def _entry(self, table, at):
        return self.levels[at[0]].get(table, {}).get(f"{at[1]},{at[2]}")

    def _event(self, at):
        event = self._entry("events", at)
        return event["data"] if isinstance(event, dict) else event

    def tile(self, state, at):
        rows, event = self.levels[at[0]]["map"], self._entry("events", at)
        if not (0 <= at[2] < len(rows) and 0 <= at[1] < len(rows[0])):
            return {"cls": "wall", "id": "wall"}
        is_hidden = isinstance(event, dict) and event.get("enable") is False
        number = state.changed.get(at, 0 if is_hidden else rows[at[2]][at[1]])
        return self.tiles[str(number)] if number else None

    def leads_to(self, at):
        change = self._entry("changeFloor", at) or next(iter(self._event(at) or []), None)
        if not isinstance(change, dict) or "floorId" not in change or change.get("type") not in (None, "changeFloor"):
            return None
        level = {":next": at[0] + 1, ":before": at[0] - 1}.get(change["floorId"])
        level = self.ids.index(change["floorId"]) if level is None else level
        return level, *(change.get("loc") or self.levels[level][change["stair"]])

    def _list_flights(self, level):
        """To the foot of this floor and of those below it, all of which a hero who climbs has seen."""
        allowed = [number for number in range(level + 1) if self.levels[number].get("canFlyTo", True)]
        feet = {
            (number, *self.levels[number]["downFloor"]) for number in allowed if self.levels[number].get("downFloor")
        }
        return feet if level in allowed else set()

    def explore(self, state):
        """The tiles that can be stood on, and for each thing in reach one from which it is."""
        key = state.at, state.values.get("item:fly"), frozenset(state.changed.items())
        if key not in self._explored:
            self._explored[key] = self._walk(state)
        return self._explored[key]

    def _walk(self, state):
        stack, things, seen = [state.at], {}, {state.at}
        while stack:
            level, x, y = here = stack.pop()
            flights = self._flights(level) - seen if state.values.get("item:fly") else ()
            stack += flights
            seen.update(flights)
            for at in ((level, x + dx, y + dy) for dx, dy in STEPS):
                tile, there = self.tile(state, at), []
                is_stair = tile and tile["id"] in ("upFloor", "downFloor")
                if is_stair and self.leads_to(at):
                    there.append(self.leads_to(at))
                if not tile or (self.thesis and (is_stair or tile["id"].startswith("blueShop"))):
                    there.append(at)
                elif not is_stair and (tile["id"] != "wall" or self._event(at)):
                    things[at] = here
                stack += [other for other in there if other not in seen]
                seen.update(there)
        return frozenset(seen), things

    def _evaluate(self, state, at, text):
        text = re.sub(r"core\.values\.(\w+)", lambda found: str(self.data["values"][found[1]]), str(text))
        text = (
            text.replace("core.status.thisMap.ratio", "1").replace("/", "//").replace("true", "1").replace("&&", "and")
        )
        text = re.sub(r"core\.getBlockCls\(.*?\)", lambda _: repr(self.tile(state, at)["cls"]), text)
        text = re.sub(r"core\.getBlockId\((\d+), ?(\d+)(?:, ?'(\w+)')?\)", partial(self._tile_id, state, at), text)
        text = text.replace("===", "==").replace("null", "None").replace("||", "or")
        return eval(re.sub(r"\w+:\w+", lambda found: str(state.values.get(self._name(found[0], at), 0)), text))

    def _tile_id(self, state, at, found):
        tile = self.tile(state, (self.ids.index(found[3]) if found[3] else at[0], int(found[1]), int(found[2])))
        return repr(tile and tile["id"])

    def _run_automatic(self, state):
        """Each event runs once, as soon as its condition holds."""
        for number, level in enumerate(self.levels):
            for place, events in level.get("autoEvent", {}).items():
                for key, event in events.items():
                    at, ran = (number, *map(int, place.split(","))), f"ran:{number},{place},{key}"
                    if event and not state.values.get(ran) and self._evaluate(state, at, event["condition"]):
                        state.values[ran] = 1
                        self._run(state, at, event["data"])
                        return self._run_automatic(state)

    @staticmethod
    def _name(name, at):
        return f"{name}{at}" if name.startswith("switch") else name

    def _set(self, state, at, name, operator, value):
        item = self.items.get(name.removeprefix("item:"), {})
        if item.get("cls") == "items":
            return self._script(state, at, item.get("itemEffect", ""))
        old, amount = state.values.get(self._name(name, at), 0), self._evaluate(state, at, value)
        state.values[self._name(name, at)] = {"=": amount, "+=": old + amount, "-=": old - amount, "*=": old * amount}[
            operator
        ]

    def _script(self, state, at, script):
        for name, operator, value in re.findall(r"core\.status\.hero\.(\w+) (.=) (.*)", script):
            self._set(state, at, f"status:{name}", operator, value)
        for name in re.findall(r"core\.addItem\('(\w+)'", script):
            self._set(state, at, f"item:{name}", "+=", 1)
        for enemy, name, value in re.findall(r"core\.setEnemy\('(\w+)', '(\w+)', (\d+)", script):
            state.values[f"{enemy}.{name}"] = int(value)

    def _run(self, state, at, commands):
        for command in (command for command in commands or () if isinstance(command, dict) and not state.won):
            kind = command["type"]
            level = self.ids.index(command["floorId"]) if "floorId" in command else at[0]
            places = (
                [(level, *pair) for pair in command.get("loc", [at[1:]])]
                if kind in ("hide", "show", "setBlock")
                else ()
            )
            if kind == "if":
                self._run(
                    state, at, command.get("true" if self._evaluate(state, at, command["condition"]) else "false")
                )
            elif kind == "setValue":
                self._set(state, at, command["name"], command.get("operator", "="), command["value"])
            elif kind == "setEnemy":
                state.values[f"{command['id']}.{command['name']}"] = command["value"]
            elif kind == "function":
                self._script(state, at, command["function"])
            state.won |= kind == "win"
            for place in places:
                placed = (int(n) for n, tile in self.tiles.items() if command.get("number") in (n, tile["id"]))
                state.changed[place] = (
                    self.levels[level]["map"][place[2]][place[1]] if kind == "show" else next(placed, 0)
                )

    def _list_offers(self, at):
        shops = [
            command["id"]
            for command in self._event(at) or ()
            if isinstance(command, dict) and command["type"] == "openShop"
        ]
        offers = {}
        for choice in (c for shop in self.data["firstData"]["shops"] if shop["id"] in shops for c in shop["choices"]):
            text = json.dumps(choice["action"])
            key = re.search(r'"item:(\w+)Key", "operator": "(.)=', text)
            stat = "level" if "status:lv" in text else re.findall(r'"status:(\w+)"', text)[-1].replace("money", "gold")
            offers[f"{'buy' if key[2] == '+' else 'sell'}_{key[1]}" if key else stat] = choice
        return {
            name: choice for name, choice in offers.items() if not (self.thesis and name in ("buy_yellow", "buy_blue"))
        }

    def act(self, state, at, standing_on, choice=None):
        """The state after acting on a thing in reach, or None if that changes nothing."""
        tile, place = self.tile(state, at), state.at if self.thesis else standing_on
        after = SimpleNamespace(values=dict(state.values), changed=dict(state.changed), at=place, won=False)
        values = after.values
        if choice:
            offer = self._offers(at)[choice]
            self._run(after, at, offer["action"] if self._evaluate(after, at, offer["need"]) else [])
        elif tile["cls"] == "enemys":
            enemy = {
                name: values.get(f"{tile['id']}.{name}", value)
                for name, value in self.enemies[tile["id"]].items()
                if value is not None
            }
            enemy |= {"abilities": [ABILITIES.get(enemy["special"] or 0)], "fixed": enemy.get("damage", 0)}
            cost = naive.damage(naive.Hero(*(values[f"status:{name}"] for name in ("hp", "atk", "def", "mdef"))), enemy)
            if cost is None:
                return None
            for name, amount in {"hp": -cost, "money": enemy["money"], "exp": enemy["exp"]}.items():
                values[f"status:{name}"] += amount
            self._run(after, at, [{"type": "hide"}, *(self._entry("afterBattle", at) or [])])
        elif self._event(at) or "event" in tile:
            self._run(after, at, self._event(at) or tile["event"])
        elif tile["cls"] == "items":
            self._set(after, at, f"item:{tile['id']}", "+=", 1)
            after.changed[at] = 0
            self._run(after, at, self._entry("afterGetItem", at))
        elif tile.get("trigger") == "openDoor" and not self._is_sealed(state, at):
            for name in tile["doorInfo"]["keys"]:
                self._set(after, at, f"item:{name}", "-=", 1)
            after.changed[at] = 0
            if min(values.values()) >= 0:
                self._run(after, at, self._entry("afterOpenDoor", at))
        self._run_automatic(after)
        is_in_debt = any(amount < 0 for name, amount in values.items() if name != "status:hp")
        return (
            None if is_in_debt or (values, after.changed, after.won) == (state.values, state.changed, False) else after
        )

    def _is_sealed(self, state, at):
        tiles = (self.tile(state, (7, x, y)) for x in range(13) for y in range(13))
        return self.thesis and at == (7, 5, 5) and any(tile and tile["id"] == "whiteKing" for tile in tiles)

    def play(self, state, action):
        """One (kind, level, x, y, choice) of the product's, which must be legal."""
        kind, at, choice = action[0], tuple(action[1:4]), action[4]
        seen, things = self.explore(state)
        assert not state.won and state.values["status:hp"] > 0
        if kind == "stairs":
            assert self.leads_to(at) in seen, action
            return SimpleNamespace(**vars(state) | {"at": self.leads_to(at)})
        assert at in things, action
        after = self.act(state, at, things[at], choice)
        assert after, action
        return after

    def moves(self, state):
        """The state after each (level, x, y, choice) that changes something, on any floor that can be walked to."""
        if state.won or state.values["status:hp"] <= 0:
            return {}
        things = self.explore(state)[1].items()
        tries = {(*at, c): self.act(state, at, side, c) for at, side in things for c in self._offers(at) or [None]}
        return {move: after for move, after in tries.items() if after}

    def value(self, state):
        """Turn by turn, keeping the highest HP of states that are otherwise equal."""
        best, states = 0, [state]
        while states:
            following = {}
            for state in states:
                best = max(best, state.won * state.values["status:hp"])
                for after in self.moves(state).values():
                    key = _all_but_hp(after), self.explore(after)[0]
                    if after.values["status:hp"] >= following.get(key, after).values["status:hp"]:
                        following[key] = after
            states = list(following.values())
        return best
