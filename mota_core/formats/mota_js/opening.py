"""The hero and the facts at the first turn, after the start script has run with its default answers."""

import math
from typing import NamedTuple

from mota_core.formats.mota_js.commands import Command
from mota_core.formats.mota_js.events import Interpreter, check_holdable, check_settable
from mota_core.formats.mota_js.expressions import expression, number
from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.outcome import AMOUNTS, Effects, Outcome
from mota_core.formats.mota_js.project import Commands, Project
from mota_core.game.errors import InputError
from mota_core.game.pieces import KEY_COLOURS, Position, Resources


class Opening(NamedTuple):
    hero: Resources
    facts: dict[str, bool | None]  # None for a value that is neither on nor off
    chosen: set[str]  # the amounts and facts that depend on the answers
    obstacles: list[InputError]


class _StartScript(Interpreter):
    """Everything is known at the start, so there is one path, and an amount can be set to anything."""

    def __init__(self, project: Project, hero: Resources) -> None:
        super().__init__(project, Position(project.level_number(project.data.first_data.floor_id), -1, -1))
        self.amounts, self.answers = hero._asdict(), list[Commands]()
        self.facts: dict[str, bool | None] = {}
        self._plain = Interpreter(project, self._at)

    def matters(self, commands: Commands) -> bool:
        return self._plain.matters(commands)

    def _constant(self, name: str) -> float | None:
        if name in AMOUNTS:
            return float(self.amounts[AMOUNTS[name]])
        return self.facts.get(name, False) if name.startswith(("flag:", "item:")) else super()._constant(name)

    def _set_value(self, command: Command, outcome: Outcome) -> list[Outcome]:
        outcomes = super()._set_value(command, outcome)
        self.facts |= outcome.effects.facts
        return outcomes

    def _set_amount(self, name: str, result: object, outcome: Outcome) -> None:
        amount = math.floor(number(expression(result), self._constant))
        if amount < (name == "status:hp"):
            raise unsupported(f"setting {name} to {amount} is not supported")
        self.amounts[AMOUNTS[name]] = amount

    def _menu(self, command: Command, outcome: Outcome) -> list[Outcome]:
        choices = command.menu()
        for index, choice in enumerate(choices):
            if outcomes := self._answer(choice, outcome):
                if others := [other.action for other in choices[index + 1 :] if other.condition != "false"]:
                    self.answers += [choice.action, *others]
                return outcomes
        return [outcome]


def _start_commands(project: Project) -> Commands:
    data = project.data
    difficulties = [
        {"action": [{"type": "setValue", "name": "flag:hard", "value": one.hard or 0}, *(one.action or [])]}
        for one in data.main.level_choose or []
        if not isinstance(one, list)
    ]
    title_screen = data.first_data.start_canvas if data.flags.get("startUsingCanvas") else None
    return [*(title_screen or []), {"type": "choices", "choices": difficulties}, *(data.first_data.start_text or [])]


def _names_set(value: object) -> set[str]:
    """The names that `setValue` commands assign to, however deeply they are nested."""
    if isinstance(value, dict):
        is_setter = value.get("type") in ("setValue", "addValue")
        return {str(value.get("name"))} if is_setter else _names_set(list(value.values()))
    return set().union(*map(_names_set, value)) if isinstance(value, list) else set()


def opening_of(project: Project) -> Opening:
    hero = project.data.first_data.hero
    owned = {name: count for kind in hero.items.values() for name, count in kind.items() if count}
    keys = [owned.pop(f"{colour}Key", 0) for colour in KEY_COLOURS]
    script = _StartScript(project, Resources(hero.hp, hero.atk, hero.defense, hero.mdef, hero.money, hero.exp, *keys))
    held = {f"item:{name}": count for name, count in owned.items()}
    held |= {f"flag:{name}": value for name, value in hero.flags.items() if value not in (None, 0)}
    script.facts = {fact: True if value == 1 else None for fact, value in held.items()}
    obstacles = [unsupported(f"the hero {obstacle}") for obstacle in hero.obstacles]
    for kind, _, name in (fact.partition(":") for fact in held):
        try:
            check_holdable(project, name) if kind == "item" else check_settable(name)
        except InputError as error:
            obstacles.append(error)
    outcomes = script.paths(_start_commands(project))
    obstacles += [InputError(f"the start script: {o.obstacle}", o.obstacle.code) for o in outcomes if o.obstacle]
    if len(outcomes) > 1 or outcomes[0].effects != Effects(facts=outcomes[0].effects.facts):
        obstacles.append(
            unsupported("the start script does more than change the hero and flags, which is not supported")
        )
    return Opening(Resources(**script.amounts), script.facts, _names_set(script.answers), obstacles)
