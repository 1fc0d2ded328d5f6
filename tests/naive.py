"""The game on tiles, as plainly as possible. It shares no code with the product, and prunes nothing.

A floor is a dict with the keys of the drawn format, and `map` as a list of levels, each a list of rows.
"""

import math
from functools import cache
from typing import NamedTuple

COLOURS = {"y": "yellow", "b": "blue", "r": "red", "g": "green"}


class Hero(NamedTuple):
    hp: int
    atk: int = 0
    defense: int = 0
    mdef: int = 0
    gold: int = 0
    exp: int = 0
    yellow: int = 0
    blue: int = 0
    red: int = 0
    green: int = 0

    def add(self, amounts):
        values = list(self)
        for key, amount in amounts.items():
            if key in PLACES:
                values[PLACES[key]] += amount
        return Hero._make(values)


PLACES = {name: place for place, name in enumerate(Hero._fields)} | {"def": Hero._fields.index("defense")}


class State(NamedTuple):
    hero: Hero
    cleared: frozenset = frozenset()
    purchases: int = 0
    over: bool = False


def damage(hero, monster):
    """None if the monster cannot be hurt."""
    has = set(monster.get("abilities", ()))
    atk, defense = (hero.atk, hero.defense) if "mimic" in has else (monster["atk"], monster["def"])
    if "solid" in has and defense < hero.atk - 1:
        defense = hero.atk - 1
    if hero.atk <= defense:
        return None
    blow = atk if "magic" in has else max(0, atk - hero.defense)
    blow *= (
        2 if "double" in has else 3 if "triple" in has else monster.get("strikes", 4) if "multi strike" in has else 1
    )
    lost = monster.get("fixed", 0) + math.floor(hero.hp * monster.get("vampire", 0))
    lost += blow * ("first strike" in has) + math.floor(0.9 * hero.defense) * ("break armour" in has)
    lost += 3 * hero.mdef * ("purify" in has)
    left = monster["hp"] - (hero.atk - defense)
    while left > 0:
        lost += blow + math.floor(0.1 * hero.atk) * ("counter" in has)
        left -= hero.atk - defense
    return max(0, lost - hero.mdef)


class Game:
    def __init__(self, floor, damage=damage):
        self.floor, self.damage = floor, damage
        self.tiles = {
            (level, x, y): symbol
            for level, rows in enumerate(floor["map"])
            for y, row in enumerate(rows)
            for x, symbol in enumerate(row)
        }
        self.origin = next(at for at, symbol in self.tiles.items() if symbol == "@")
        self.monsters = {at for at, symbol in self.tiles.items() if symbol in floor["monsters"]}
        self.start = State(Hero(0).add(floor["hero"]), over=floor["goal"] == "clear" and not self.monsters)
        self.value, self.moves = cache(self._value), cache(self._moves)
        self._in_reach = cache(self._walk)

    def _walk(self, cleared):
        """Each thing in reach: its place, its symbol, and what is cleared once it is gone."""
        seen, stack, found = {self.origin}, [self.origin], []
        while stack:
            level, x, y = at = stack.pop()
            symbol = self.tiles.get(at, "#")
            if symbol == "^" and self.floor["goal"] == "stairs" and level == len(self.floor["map"]) - 1:
                found.append(at)
            if symbol in ".@^v" or at in cleared:
                near = [(level, x + 1, y), (level, x - 1, y), (level, x, y + 1), (level, x, y - 1)]
                if symbol in "^v":
                    there = (level + 1, "v") if symbol == "^" else (level - 1, "^")
                    near += [other for other, its in self.tiles.items() if (other[0], its) == there]
                stack += [other for other in near if other not in seen]
                seen.update(near)
            elif symbol != "#":
                found.append(at)
        return [(at, self.tiles[at], cleared | {at}) for at in sorted(found)]

    def _moves(self, state):
        """The state after each legal action, by (level, x, y, choice)."""
        if state.over:
            return {}
        found, hero, purchases = {}, state.hero, state.purchases
        for at, symbol, cleared in self._in_reach(state.cleared):
            if at in self.monsters:
                monster = self.floor["monsters"][symbol]
                if (cost := self.damage(hero, monster)) is not None:
                    last = self.floor["goal"] == "clear" and self.monsters <= cleared
                    over = cost >= hero.hp or monster.get("boss", False) or last
                    fighter = hero.add({"hp": -cost, "gold": monster.get("gold", 0)})
                    found[*at, None] = State(fighter, cleared, purchases, over)
            elif symbol == "$":
                shop = self.floor["shop"]
                price = shop["price"] + shop["rise"] * purchases
                for choice in ("hp", "atk", "def", "mdef"):
                    if shop[choice] and hero.gold >= price:
                        buyer = hero.add({"gold": -price, choice: shop[choice]})
                        found[*at, choice] = State(buyer, state.cleared, purchases + 1)
            elif symbol in "YBRG":
                if getattr(hero, COLOURS[symbol.lower()]):
                    found[*at, None] = State(hero.add({COLOURS[symbol.lower()]: -1}), cleared, purchases)
            elif symbol in "I^":
                found[*at, None] = State(hero, cleared, purchases, over=symbol == "^")
            else:
                gain = {COLOURS[symbol]: 1} if symbol in COLOURS else self.floor["items"][symbol]
                found[*at, None] = State(hero.add(gain), cleared, purchases)
        return found

    def _value(self, state):
        """The best final HP, or 0."""
        if state.over:
            return max(0, state.hero.hp)
        return max(map(self.value, self.moves(state).values()), default=0)

    def is_item(self, action):
        return self.tiles[action[:3]] in COLOURS or self.tiles[action[:3]] in self.floor["items"]

    def play(self, actions):
        state = self.start
        for action in actions:
            state = self.moves(state)[action]
        return state

    def habit(self, state):
        """Take items, and then fights that cost nothing, the boss aside."""
        while moves := self.moves(state):
            items = [after for action, after in moves.items() if self.is_item(action)]
            free = [
                after
                for action, after in moves.items()
                if action[:3] in self.monsters
                and after.hero.hp == state.hero.hp
                and not self.floor["monsters"][self.tiles[action[:3]]].get("boss")
            ]
            if not items + free:
                break
            state = (items + free)[0]
        return state

    def winning_sets(self):
        """The best final HP with each set of monsters and doors, for a player with that habit."""
        seen, stack, wins = set(), [self.habit(self.start)], {}
        while stack:
            state = stack.pop()
            if state not in seen and state.hero.hp > 0:
                seen.add(state)
                if state.over:
                    obstacles = frozenset(
                        at for at in state.cleared if at in self.monsters or self.tiles[at] in "YBRGI"
                    )
                    wins[obstacles] = max(wins.get(obstacles, 0), state.hero.hp)
                stack += map(self.habit, self.moves(state).values())
        return wins
