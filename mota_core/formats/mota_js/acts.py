"""What can be done on a tile or happens there by itself, and every way in which it can go."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from msgspec import to_builtins
from msgspec.structs import replace

from mota_core.formats.mota_js.events import Interpreter, destination
from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.outcome import Effects, Outcome
from mota_core.formats.mota_js.project import AutoEvent, Commands, Door, Enemy, Event, Project, Tile
from mota_core.game.abilities import Ability
from mota_core.game.errors import InputError
from mota_core.game.pieces import KEY_COLOURS, NOTHING, Kind, Position, Resources

_USUAL_RATIOS = {"breakArmor": 0.9, "counterAttack": 0.1, "purify": 3}
_AFFLICTIONS = {12: "poisons", 13: "weakens", 14: "curses"}
# Zones, pincers, repulsion, lasers, auras, support and ambush act without a fight.
_AT_A_DISTANCE = {15, 16, 18, 24, 25, 26, 27}
_KEYS = {f"{colour}Key": colour for colour in KEY_COLOURS}
_LEAVE = {"type": "hide"}


class Range(Enum):
    """How near the hero must come."""

    BESIDE = auto()
    LEVEL = auto()
    ANYWHERE = auto()


@dataclass(eq=False)
class Act:
    """One way of acting on a tile. It becomes a node for each way in which its assumptions can be met."""

    at: Position
    tile: Tile
    kind: Kind
    outcome: Outcome
    is_latent: bool  # hidden, or not yet placed
    range: Range = Range.BESIDE
    refund: Resources = NOTHING  # keys that a door takes and then gives back
    is_optional: bool = False  # the hero can sometimes cross its tile without it
    is_tripwire: bool = False  # on ground, and gone once the hero has stepped there
    is_gate: bool = False  # an automatic event that takes tiles away or shows them

    @property
    def effects(self) -> Effects:
        return self.outcome.effects

    @property
    def leaves(self) -> bool:
        return self.at in self.effects.hides

    @property
    def is_modelled(self) -> bool:
        """False for an act that only records an obstacle, or the flags that an automatic event sets."""
        return (self.kind != Kind.PASSAGE or self.is_gate) and not self.outcome.obstacle


def title(identifier: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", identifier).title()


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


def commands_in(event: Commands | Event | str | None) -> Commands:
    return (event.data if isinstance(event, Event) else [event] if isinstance(event, str) else event) or []


def as_script(source: str | None) -> Commands:
    return [{"type": "function", "function": f"function () {{{source}\n}}"}] if source else []


class TileActs:
    def __init__(self, project: Project, at: Position, tile: Tile, is_latent: bool = False) -> None:
        self._project, self._at, self._tile, self._is_latent = project, at, tile, is_latent
        self._level, self._coordinates = project.levels[at.level], f"{at.x},{at.y}"

    def _act(self, kind: Kind, outcome: Outcome, near: Range = Range.BESIDE) -> Act:
        return Act(self._at, self._tile, kind, outcome, self._is_latent, near)

    def obstacle(self, cause: str | InputError, near: Range = Range.BESIDE) -> Act:
        return self._act(Kind.PASSAGE, Outcome(obstacle=unsupported(cause) if isinstance(cause, str) else cause), near)

    def _paths(self, commands: Commands, start: Outcome | None = None) -> list[Outcome]:
        try:
            return Interpreter(self._project, self._at, self._tile.cls).paths(commands, start)
        except InputError as error:
            return [Outcome(obstacle=error)]

    def unasked(self, what: str, commands: Commands | None, near: Range = Range.BESIDE) -> Iterator[Act]:
        """An automatic event may only set flags. They are marked as counters, so whatever reads them is refused."""
        for outcome in self._paths(commands) if commands else ():
            if outcome.obstacle:
                outcome.obstacle = InputError(f"in {what}, {outcome.obstacle}", outcome.obstacle.code)
            elif outcome.effects != Effects(facts=outcome.effects.facts):
                outcome = outcome.refused(unsupported(f"{what} that changes play is not supported"))
            outcome.effects.facts = dict.fromkeys(outcome.effects.facts)
            yield self._act(Kind.PASSAGE, outcome, near)

    def automatic(self, event: AutoEvent) -> Iterator[Act]:
        """An event that opens a way once some facts all hold is a gate. Any other may only set flags."""
        guarded = [{"type": "if", "condition": event.condition, "true": event.data}]
        near = Range.LEVEL if event.current_floor else Range.ANYWHERE
        outcomes = self._paths(guarded)
        firing = [outcome for outcome in outcomes if outcome.effects != Effects()]
        if not firing or not all(self._is_gate(outcome, near) for outcome in firing):
            yield from self.unasked("an automatic event", guarded, near)
            return
        for outcome in firing + [outcome for outcome in outcomes if outcome.obstacle]:
            act = self._act(Kind.PASSAGE, outcome, near)
            act.is_gate = True
            yield act

    def _is_gate(self, outcome: Outcome, near: Range) -> bool:
        """If the hero has to be on its floor, it must not matter whether it runs now or on the next visit."""
        hides, shows, assumes = outcome.effects.hides, outcome.effects.shows, outcome.assumes
        is_timely = near == Range.ANYWHERE or all(at.level == self._at.level for at in hides + shows)
        only_opens = outcome == Outcome(Effects(hides=hides, shows=shows), assumes)
        return only_opens and is_timely and bool(assumes) and all(assumes.values())

    def all(self, is_silent: bool) -> list[Act]:
        tile, entry = self._tile, self._level.events.get(self._coordinates)
        acts = [self.obstacle(f"the tile {tile.id} in maps.js {obstacle}") for obstacle in tile.obstacles]
        for event in entry, self._level.after_get_item.get(self._coordinates):
            acts += (
                [self.obstacle(f"the event {cause}") for cause in event.obstacles] if isinstance(event, Event) else []
            )
        acts += self.unasked(f"the script of {tile.id}", as_script(tile.script))
        try:
            acts += self._triggered(is_silent)
        except InputError as error:
            acts.append(self.obstacle(error))
        return acts

    def _triggers(self) -> tuple[str, str]:
        """The tile's own, and the one that is usual for its class."""
        tile, entry = self._tile, self._level.events.get(self._coordinates)
        usual = "battle" if tile.cls.startswith("enemy") else "getItem" if tile.cls == "items" else "action"
        return (entry.trigger if isinstance(entry, Event) else None) or tile.trigger or usual, usual

    def on_touch(self) -> tuple[Kind | None, Commands]:
        """What a step into the tile is, if anything, and the commands that it runs. The price is not among them."""
        tile, trigger = self._tile, self._triggers()[0]
        if not tile.event and (change := self._level.change_floor.get(self._coordinates)):
            return Kind.STAIRS, [{"type": "changeFloor"} | to_builtins(change)]
        if tile.event or trigger == "action":
            commands = tile.event or commands_in(self._level.events.get(self._coordinates))
            return Kind.TALK if commands else None, commands
        if trigger == "battle" and (enemy := self._project.enemies.get(tile.id)):
            return Kind.FIGHT, [*self._before_fight(enemy), *self._after_fight(enemy)]
        if trigger == "openDoor" and tile.door_info:
            return Kind.DOOR, self._opening(tile.door_info)
        return (Kind.COLLECT, self._pickup()) if trigger == "getItem" else (None, [])

    def _before_fight(self, enemy: Enemy) -> Commands:
        return [*(self._level.before_battle.get(self._coordinates) or []), *enemy.before_battle]

    def _after_fight(self, enemy: Enemy) -> Commands:
        return [*(self._level.after_battle.get(self._coordinates) or []), *enemy.after_battle, _LEAVE]

    def _pickup(self) -> Commands:
        """The item leaves first, so that it does so even if its own event exits."""
        take = {"type": "setValue", "name": f"item:{self._tile.id}", "operator": "+=", "value": "1"}
        return [_LEAVE, take, *commands_in(self._level.after_get_item.get(self._coordinates))]

    def _opening(self, door: Door) -> Commands:
        return [_LEAVE, *(self._level.after_open_door.get(self._coordinates) or []), *(door.after_open_door or [])]

    def _triggered(self, is_silent: bool) -> Iterator[Act]:
        tile, entry = self._tile, self._level.events.get(self._coordinates)
        trigger, usual = self._triggers()
        if not tile.event and (change := self._level.change_floor.get(self._coordinates)):
            yield self._act(Kind.STAIRS, Outcome(Effects(goes_to=destination(self._project, self._at, change))))
        elif tile.event or trigger == "action":
            commands = [] if is_silent else tile.event or commands_in(entry)
            yield from self._acts(Kind.COLLECT if tile.cls == "items" else Kind.TALK, self._paths(commands))
        else:
            yield from self.unasked(f"an event on a tile whose trigger is {trigger[:40]}", commands_in(entry))
            if trigger == usual == "battle":
                yield from self._fights()
            elif trigger == usual:
                yield from self._acts(Kind.COLLECT, self._paths(self._pickup()))
            elif trigger == "openDoor":
                yield from self._openings(tile.door_info) if tile.door_info else ()
            elif trigger not in ("null", "changeFloor"):
                raise unsupported(f"the tile {tile.id} has the trigger {trigger[:40]!r}, which is not understood")

    def _acts(self, kind: Kind, outcomes: list[Outcome]) -> Iterator[Act]:
        idle = Effects(), Effects(hides=[self._at])
        is_optional = any(outcome.effects in idle and not outcome.obstacle for outcome in outcomes)
        always_leaves = all(self._at in outcome.effects.hides or outcome.counter for outcome in outcomes)
        for outcome in outcomes:
            if not (self._tile.can_pass and outcome.effects == idle[1]):
                act = self._act(Kind.STAIRS if outcome.effects.goes_to else kind, outcome)
                act.is_optional, act.is_tripwire = is_optional, always_leaves and bool(self._tile.can_pass)
                yield act
            if outcome.effects.shop:
                yield from self._shop(outcome)

    def _shop(self, opening: Outcome) -> Iterator[Act]:
        for shop in (shop for shop in self._project.data.first_data.shops if shop.id == opening.effects.shop):
            for cause in shop.obstacles + [cause for choice in shop.choices or () for cause in choice.obstacles]:
                yield self._act(Kind.PASSAGE, opening.refused(unsupported(f"the shop {shop.id} in data.js {cause}")))
            facts = [
                fact
                for choice in shop.choices or ()
                for way in self._paths(choice.action)
                for fact in way.effects.facts
            ]
            yield self._act(Kind.PASSAGE, Outcome(Effects(facts=dict.fromkeys(facts)), opening.assumes))

    def _fights(self) -> Iterator[Act]:
        enemy = self._project.enemies.get(self._tile.id)
        near = Range.LEVEL if enemy and acts_at_a_distance(enemy) else Range.BESIDE
        obstacles = [self.obstacle(cause, near) for cause in obstacles_of(self._project, self._tile.id)]
        yield from obstacles
        if enemy:
            yield from self.unasked("an event before a fight", self._before_fight(enemy))
            outcomes = self._paths(self._after_fight(enemy))
            for outcome in outcomes:
                if self._at not in outcome.effects.hides and not outcome.obstacle:
                    outcome.effects.hides.append(self._at)
            yield from (act for act in self._acts(Kind.FIGHT, outcomes) if not obstacles or act.outcome.obstacle)

    def _openings(self, door: Door) -> Iterator[Act]:
        keys = {name: count for name, count in door.keys.items() if count}
        if others := [name.removesuffix(":o") for name in keys if name not in _KEYS]:
            # Without any way to get such a key, the door is a wall.
            obstacle = unsupported(
                f"a door that takes {', '.join(others)[:80]} is not supported, except for spending coloured keys"
            )
            fact = f"item:{others[0]}"
            yield self._act(
                Kind.PASSAGE, Outcome(assumes={} if others[0] in _KEYS else {fact: True}, obstacle=obstacle)
            )
            yield self._act(Kind.PASSAGE, Outcome(counter=fact, obstacle=obstacle))
            return
        price = {_KEYS[name]: count for name, count in keys.items()}
        paid = Outcome(Effects({colour: -count for colour, count in price.items()}), at_least=dict(price))
        for act in self._acts(Kind.DOOR, self._paths(self._opening(door), paid)):
            if act.is_modelled:
                # The keys must be there before any comes back, so price and refund do not cancel.
                change = act.effects.change
                act.refund = Resources(**{colour: change[colour] + count for colour, count in price.items()})
                change |= {colour: -count for colour, count in price.items()}
            yield act
