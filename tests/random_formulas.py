"""Seeded damage formulas that nobody tuned the solver for, as the text of an engine file."""

import random
import runpy
from types import SimpleNamespace

from tests import naive

# Each changes `cost`, for the monsters that meet some condition.
OF_STATS = [
    "cost += {k} * defense",
    "cost += atk // {k}",
    "cost = max(0, cost - {k} * mdef)",
    "cost += (atk + defense) % {k}",
    "cost = cost * {k} // 3",
    "cost = int(cost * 0.{k}5 + defense / 2)",
    "cost += abs(atk - {n} // 4)",
    "cost = min(cost, {n})",
    "cost = round(cost * 1.{k})",
    "cost += {k} if defense > {k} + 1 else 0",
    "cost = -1 if atk > 9 + {k} else cost",
    "cost = -1 if atk < 2 * monster.defense else cost",
    "cost += int(math.sqrt(atk * defense))",
    "cost += rounds(monster.hp, atk)",
    "cost += mdef * mdef // {k}",
]
OF_HP = [
    "cost += hp // {n}",
    "cost += int(hp * 0.{k})",
    "cost *= 2 if hp < {n} else 1",
    "cost = max(0, cost - hp // {n})",
    "cost = min(cost, hp - 1)",
    "cost *= 3 if hp >= {n} else 1",
    "cost += hp % {k}",
    "cost = -1 if hp > 2 * {n} else cost",
    "cost += hp * defense // 50",
    "cost += int(math.log(hp))",
]
CONDITIONS = ["True", "monster.hp % 2 == 0", "monster['atk'] > 8", "monster.defense < 3", "monster.hp % 3 == 1"]
HEAD = """import math

import mota_core


def rounds(left, atk):
    count = 0
    while left > 0:
        left -= max(1, atk)
        count += 1
    return count


def damage(monster, hp, atk, defense, mdef):
    cost = mota_core.damage(monster, hp, atk, defense, mdef)
"""


def random_formula(seed):
    """Every other one has a term that depends on HP."""
    rng = random.Random(seed)
    terms = rng.sample(OF_STATS, 3 - seed % 2) + rng.sample(OF_HP, seed % 2)
    lines = (term.format(k=rng.randint(2, 6), n=rng.randint(20, 90)) for term in terms)
    body = "".join(f"    if cost >= 0 and {rng.choice(CONDITIONS)}:\n        {line}\n" for line in lines)
    return f"{HEAD}{body}    return cost\n"


class Monster(dict):
    __getattr__ = dict.__getitem__


def naive_formula(path):
    """The file's formula in plain Python, on top of the naive game's own formula and not the product's."""
    damage = runpy.run_path(str(path))["damage"]

    def built_in(monster, *stats):
        cost = naive.damage(naive.Hero(*stats), monster)
        return -1 if cost is None else cost

    damage.__globals__["mota_core"] = SimpleNamespace(damage=built_in)

    def formula(hero, monster):
        cost = damage(Monster(monster, defense=monster["def"]), *hero[:4])
        return None if cost < 0 else cost

    return formula
