"""Runs events when everything is known, so that there is one path: at the start of a game, and in a replay."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from mota_core.formats.mota_js.commands import Command, always_wins, parsed
from mota_core.formats.mota_js.events import Interpreter, check_holdable, check_settable
from mota_core.formats.mota_js.expressions import expression, number
from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.outcome import AMOUNTS, GONE, Effects, Outcome, fact_name
from mota_core.formats.mota_js.project import Choice, Commands, Difficulty, Project
from mota_core.game.errors import InputError
from mota_core.game.pieces import KEY_COLOURS, Position, Resources

Facts = dict[str, bool | None]  # None for a value that is neither on nor off
Choose = Callable[[int], int]  # from the number of entries that a menu shows, to the index of one


def _has_menu(commands: Commands) -> bool:
    return any(word in repr(commands) for word in ("'choices'", "'confirm'"))


class Script(Interpreter):
    """Changes its own copy of the hero and the facts. Without `choose`, menus get their default answers."""

    def __init__(
        self,
        project: Project,
        at: Position,
        hero: Resources,
        facts: Mapping[str, bool | None],
        choose: Choose | None = None,
        tile_class: str = "",
    ) -> None:
        super().__init__(project, at, tile_class)
        self.hero, self.facts, self._choose = hero, dict(facts), choose
        self.answers: list[int] = []
        self.alternatives: list[Commands] = []  # all entries of the menus that offered more than one
        self.opens_shop = False  # as against only adding it to the shops that can be used from afar
        self._plain, self._ending = Interpreter(project, at, tile_class), list[object]()

    def effects_of(self, commands: Commands) -> Effects:
        return self.run(commands)[0].effects

    def buy(self, offer: Choice) -> Resources:
        """The hero after choosing an offer of a shop."""
        self.run([{"type": "if", "condition": offer.need or "true", "true": offer.action}])
        return self.hero

    def holds(self, condition: object) -> bool:
        outcome, holds = next(self._branches(Outcome(), condition or "true"))
        if outcome.obstacle or outcome.assumes:
            raise outcome.obstacle or unsupported(f"the condition {str(condition)[:40]} is not understood")
        return holds

    def matters(self, commands: Commands) -> bool:
        return _has_menu(commands) or self._plain.matters(commands)

    def _follow(self, commands: Commands, start: Outcome) -> list[Outcome]:
        if not start.has_exited and always_wins(commands):
            self._ending = commands
        return super()._follow(commands, start)

    def _constant(self, name: str) -> float | None:
        if name in AMOUNTS:
            return float(getattr(self.hero, AMOUNTS[name]))
        if name.startswith(("flag:", "item:", "switch:", GONE)):
            return self.facts.get(name if "@" in name else fact_name(name, self._at), False)
        return super()._constant(name)

    def _set_value(self, command: Command, outcome: Outcome) -> list[Outcome]:
        outcomes = super()._set_value(command, outcome)
        self.facts |= outcome.effects.facts
        return outcomes

    def _set_amount(self, name: str, result: object, outcome: Outcome) -> None:
        amount = math.floor(number(expression(result), self._constant))
        if amount < (name == "status:hp"):
            raise unsupported(f"setting {name} to {amount} is not supported")
        field, change = AMOUNTS[name], outcome.effects.change
        change[field] = change.get(field, 0) + amount - getattr(self.hero, field)
        self.hero = self.hero._replace(**{field: amount})

    def _apply(self, command: Command, outcome: Outcome) -> None:
        super()._apply(command, outcome)
        self.opens_shop |= command.type == "openShop" and command.open

    def shown(self, command: Command) -> list[Choice]:
        """A menu's entries, as the player sees them."""
        if command.type == "confirm":
            return [Choice(action=command.yes), Choice(action=command.no)]
        return [choice for choice in command.menu() if self.holds(choice.condition)]

    def _default(self, command: Command, entries: list[Choice]) -> int:
        allowed = (index for index, entry in enumerate(entries) if self.holds(entry.need))
        return int(not command.default) if command.type == "confirm" else next(allowed, 0)

    def _menu(self, command: Command, outcome: Outcome) -> list[Outcome]:
        if not (entries := self.shown(command)):
            return [outcome]
        self.answers.append(self._choose(len(entries)) if self._choose else self._default(command, entries))
        self.alternatives += [entry.action for entry in entries if len(entries) > 1]
        if not (outcomes := self._answer(entries[self.answers[-1]], outcome)) and self._choose:
            raise InputError("the hero cannot choose that entry of the menu")
        return outcomes or [outcome]

    def answers_to_the_ending(self, commands: Commands | None = None) -> Iterator[int]:
        """The first entry of each menu in the ending that was reached. A loop is taken to be left by it."""
        for command in parsed(self._ending if commands is None else commands):
            inner = command.data if command.type in ("while", "dowhile") else []
            if command.type in ("choices", "confirm") and (entries := self.shown(command)):
                yield (index := next((i for i, entry in enumerate(entries) if self.holds(entry.need)), 0))
                inner = entries[index].action
            elif command.type == "if" and _has_menu([command.if_true, command.if_false]):
                inner = command.if_true if self.holds(command.condition or "false") else command.if_false
            yield from self.answers_to_the_ending(inner)
            if command.type in ("win", "break") or always_wins(inner):
                return


class Opening(NamedTuple):
    hero: Resources
    facts: Facts
    answers: list[int]
    chosen: set[str]  # the amounts and facts that depend on the answers or the difficulty
    obstacles: list[InputError]


def difficulties_of(project: Project) -> list[Difficulty]:
    return [one for one in project.data.main.level_choose or [] if isinstance(one, Difficulty)]


def _start_commands(project: Project, difficulty: str | None) -> Commands:
    data, offered = project.data, difficulties_of(project)
    chosen = [one for one in offered if difficulty in (None, one.name)][:1]
    if offered and not chosen:
        names = ", ".join(repr(one.name) for one in offered)
        raise InputError(f"{project.name} has no difficulty {str(difficulty)[:40]!r}; it has {names}")
    title_screen = data.first_data.start_canvas if data.flags.get("startUsingCanvas") else None
    return [*(title_screen or []), *(c for one in chosen for c in _setting(one)), *(data.first_data.start_text or [])]


def _setting(difficulty: Difficulty) -> Commands:
    return [{"type": "setValue", "name": "flag:hard", "value": difficulty.hard or 0}, *(difficulty.action or [])]


def _names_set(value: object) -> set[str]:
    """The names that `setValue` commands assign to, however deeply they are nested."""
    if isinstance(value, dict):
        is_setter = value.get("type") in ("setValue", "addValue")
        return {str(value.get("name"))} if is_setter else _names_set(list(value.values()))
    return set().union(*map(_names_set, value)) if isinstance(value, list) else set()


def opening_of(project: Project, difficulty: str | None = None, choose: Choose | None = None) -> Opening:
    """The hero and the facts after the start script; by default, at the first difficulty."""
    first, hero = project.data.first_data, project.data.first_data.hero
    owned = {name: count for kind in hero.items.values() for name, count in kind.items() if count}
    keys = [owned.pop(f"{colour}Key", 0) for colour in KEY_COLOURS]
    held = {f"item:{name}": count for name, count in owned.items()}
    held |= {f"flag:{name}": value for name, value in hero.flags.items() if value not in (None, 0)}
    script = Script(
        project,
        Position(project.level_number(first.floor_id), -1, -1),
        Resources(hero.hp, hero.atk, hero.defense, hero.mdef, hero.money, hero.exp, *keys),
        {fact: True if value == 1 else None for fact, value in held.items()},
        choose,
    )
    obstacles = [unsupported(f"the hero {obstacle}") for obstacle in hero.obstacles]
    for kind, _, name in (fact.partition(":") for fact in held):
        try:
            check_holdable(project, name) if kind == "item" else check_settable(name)
        except InputError as error:
            obstacles.append(error)
    outcome, *others = outcomes = script.paths(_start_commands(project, difficulty))
    obstacles += [InputError(f"the start script: {o.obstacle}", o.obstacle.code) for o in outcomes if o.obstacle]
    if others or outcome.effects != Effects(outcome.effects.change, facts=outcome.effects.facts):
        obstacles.append(
            unsupported("the start script does more than change the hero and flags, which is not supported")
        )
    settings = [_setting(one) for one in difficulties_of(project)]
    chosen = _names_set([script.alternatives, settings if len(settings) > 1 else []])
    return Opening(script.hero, script.facts, script.answers, chosen, obstacles)
