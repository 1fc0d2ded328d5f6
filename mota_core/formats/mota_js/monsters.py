"""Checks that the damage formula can model a monster's definition, and says why where it cannot."""

from msgspec.structs import replace

from mota_core.formats.mota_js.project import Enemy, Project
from mota_core.game.abilities import Ability

_USUAL_RATIOS = {"breakArmor": 0.9, "counterAttack": 0.1, "purify": 3}
_AFFLICTIONS = {12: "poisons", 13: "weakens", 14: "curses"}
# Zones, pincers, repulsion, lasers, auras, support and ambush act without a fight.
_AT_A_DISTANCE = {15, 16, 18, 24, 25, 26, 27}


def _abilities(enemy: Enemy) -> set[int]:
    return set(enemy.special if isinstance(enemy.special, list) else [enemy.special or 0]) - {0}


def with_share(enemy: Enemy) -> Enemy:
    """Older engines keep a vampire's share in `value`."""
    return replace(enemy, vampire=enemy.vampire or enemy.value)


def acts_at_a_distance(enemy: Enemy) -> bool:
    return not _AT_A_DISTANCE.isdisjoint(_abilities(enemy))


def obstacles_of(project: Project, name: str) -> list[str]:
    if name not in project.enemies:
        return [f"enemys.js lacks the monster {name!r}"]
    enemy = project.enemies[name]
    abilities, found = _abilities(enemy), list(enemy.obstacles)
    for ability in sorted(abilities - set(Ability)):
        what = f"{_AFFLICTIONS[ability]} the hero" if ability in _AFFLICTIONS else f"has ability {ability}"
        found.append(f"{what}, which is not supported")
    for ability, setting, own in (
        (Ability.BREAK_ARMOUR, "breakArmor", (enemy.break_armor, enemy.def_value)),
        (Ability.COUNTER, "counterAttack", (enemy.counter_attack, enemy.atk_value)),
        (Ability.PURIFY, "purify", (enemy.purify, enemy.n)),
    ):
        usual = _USUAL_RATIOS[setting]
        ratios = [ratio for ratio in own if ratio] or [project.data.values.get(setting, usual)]
        if ability in abilities and any(ratio != usual for ratio in ratios):
            found.append(f"has a {setting} ratio other than {usual}, which is not supported")
    if Ability.VAMPIRE in abilities and enemy.value and enemy.value != enemy.vampire:
        found.append("has one share in `vampire` and another in `value`")
    if enemy.face_ids.get("down") not in (None, name):
        found.append("takes its numbers from another monster, which is not supported")
    return [f"the monster {name} in enemys.js {obstacle}" for obstacle in found]
