"""Compiles a project into one floor."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from mota_core.formats.mota_js.acts import Act, Range
from mota_core.formats.mota_js.areas import Areas, Geography
from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.known_play import opening_of
from mota_core.formats.mota_js.linker import Draft, link
from mota_core.formats.mota_js.nodes import nodes_of, supplies_of
from mota_core.formats.mota_js.outcome import AMOUNTS, Effects
from mota_core.formats.mota_js.prerequisites import Alternative, Prerequisites, live_acts
from mota_core.formats.mota_js.project import Project
from mota_core.formats.mota_js.rules import assumes_harmless, canonical, departures_of, ending_of, with_ending
from mota_core.formats.mota_js.stairways import Stairways
from mota_core.formats.mota_js.survey import Survey
from mota_core.game import floor as terrain
from mota_core.game.errors import InputError
from mota_core.game.floor import Beyond, Floor, Goal, Node
from mota_core.game.limits import check_floor, check_size
from mota_core.game.pieces import Kind, Position, Resources

_EXIT = "Way out of the model"


@dataclasses.dataclass(frozen=True)
class Setup:
    """How a tower is played. None stands for what the project itself says."""

    rules: str = "game"
    reach: int | None = None  # the hero wins by reaching this level, in place of the ending
    clear: bool = False  # the goal is every monster on the first level
    start: Position | None = None  # the levels below it are left out
    hero: Resources | None = None
    facts: tuple[tuple[str, bool | None], ...] | None = None  # after the start script, with other answers than its own


class _Assembler:
    def __init__(self, project: Project, setup: Setup, only_reachable: bool, first_ending: bool) -> None:
        first, hero = project.data.first_data, project.data.first_data.hero
        self._setup, self._project = setup, project
        self._start = setup.start or Position(project.level_number(first.floor_id), hero.loc.x, hero.loc.y)
        lowest = self._start.level if setup.start else 0
        end = self._start.level + 1 if setup.clear else min(setup.reach or len(project.levels), len(project.levels))
        if setup.reach is not None and setup.reach <= self._start.level:
            raise InputError(
                f"the goal must be a floor above {project.level_ids[self._start.level]}, where the hero starts"
            )
        check_size(
            end, max(len(level.map) for level in project.levels), max(len(level.map[0]) for level in project.levels)
        )
        opening = opening_of(project)
        if setup.facts is not None:
            opening = opening._replace(facts=dict(setup.facts), chosen=set())
        self._opening = opening
        rules = departures_of(setup.rules, project)
        if self._start.level >= end:
            raise InputError(f"the hero starts at {self._start}, outside the tower")
        self._levels = range(lowest, end)
        self._survey = survey = Survey(project, rules, self._levels, self._start, opening.facts, first_ending)
        if self._start not in survey.tiles:
            raise InputError(f"the hero starts at {self._start}, outside the tower")
        for obstacle in opening.obstacles:
            survey.obstacles.add("data.js", obstacle)
        for file, cause in () if assumes_harmless(setup.rules) else project.doubtful_code.items():
            advice = f"if it leaves the rules as they are, use the rules {canonical(setup.rules, harmless=True)}"
            survey.obstacles.add(file, unsupported(f"{cause}; {advice}"))
        if only_reachable:
            survey.acts = [act for act in survey.acts if act in survey.reachable or act.effects.wins]
        self._hero = opening.hero
        self._take_gifts()
        at_start = {fact for fact, value in opening.facts.items() if value is not False}
        self._acts = live_acts(survey, at_start)
        self._prerequisites, self._geography = Prerequisites(self._acts, at_start), Geography(survey, self._acts)
        with self._among_the_obstacles():
            areas = Areas(survey, self._acts, self._geography, self._start, setup.reach)
            self._stairways = Stairways(survey, self._acts, areas, self._prerequisites)
        self._drafts, self._links = list[Draft](), list[tuple[Position, Position]]()
        self._unsure_links: list[tuple[Position, Position]] = []

    @contextmanager
    def _among_the_obstacles(self) -> Iterator[None]:
        """If the block raises a refusal, report it together with the obstacles that were found earlier."""
        try:
            yield
        except InputError as error:
            self._survey.obstacles.add("", error)
            self._survey.obstacles.refuse()

    def _take_gifts(self) -> None:
        """Apply the gifts that the rule set counts as taken before the first turn."""
        survey = self._survey
        for gift in [act for act in survey.acts if act.at in survey.named(survey.rules.taken) and act.leaves]:
            self._hero = self._hero.plus(nodes_of(survey, gift)[0].gain)
            survey.hidden.add(gift.at)
            survey.acts.remove(gift)
            for act in survey.acts:
                act.is_latent &= act.at not in gift.effects.places

    def _add_stairs(self, index: int, act: Act, arrival: Position) -> None:
        if act.effects != Effects(goes_to=arrival):
            raise unsupported("a stair that also changes play is not supported")
        blocks = not self._survey.is_walkable(act.at)
        node = Node(Kind.STAIRS, act.at, "Stairs", blocks=blocks, leaves=False, leads_to=arrival)
        if arrival.level in self._survey.levels:
            crossing = self._stairways.crossing(index, arrival)
            self._links += [(at, arrival) for at in crossing.free_from]
            self._drafts += [Draft(replace(node, kind=Kind.PASSAGE), index, way) for way in crossing.opens]
            self._drafts += [Draft(node, index, way) for way in crossing.for_good]
            for at in crossing.unsure_from:
                self._unsure_links.append((at, arrival))
                self._drafts.append(
                    Draft(
                        Node(Kind.PASSAGE, at, _EXIT, blocks=False, leaves=False),
                        None,
                        Alternative(bars=crossing.unsure_until),
                    )
                )
        elif self._setup.reach is not None and arrival.level >= self._setup.reach:
            goal = replace(node, wins=True, leads_to=None)
            self._drafts += [Draft(goal, index, way) for way in self._prerequisites.ways(index)]
        elif self._leads_out(act):
            way_out = Node(Kind.PASSAGE, act.at, _EXIT, blocks=blocks, leaves=False)
            self._drafts += [Draft(way_out, None, way) for way in self._prerequisites.ways(index)]

    def _leads_out(self, act: Act) -> bool:
        """Whether play can take this stair to a level that is part of the game, but not of the model."""
        level = act.effects.goes_to.level if act.effects.goes_to else -1
        return self._survey.levels.stop <= level < self._levels.stop and act in self._survey.reachable

    def _add(self, index: int, act: Act) -> None:
        if act.effects.goes_to:
            return self._add_stairs(index, act, act.effects.goes_to)
        self._add_gate(index, act) if act.is_gate else self._add_move(index, act)
        self._add_changes(index, act)

    def _add_gate(self, index: int, act: Act) -> None:
        """Its node stands where the game starts, so that it is always in reach and is played as soon as it may be."""
        ways = list(self._prerequisites.ways(index))
        if any(not other.is_gate and other.at in act.effects.hides for other in self._acts):
            raise unsupported("an automatic event that takes away something to act on is not supported")
        if any(map(self._prerequisites.is_ever_undone, act.outcome.assumes)):
            raise unsupported("an automatic event whose condition can cease to hold is not supported")
        gate = Node(Kind.PASSAGE, self._start, "Gate", blocks=False, leaves=False)
        self._drafts += [Draft(gate, index, way._replace(bars=frozenset())) for way in ways]

    def _add_move(self, index: int, act: Act) -> None:
        if act.outcome.is_poor and act.effects == Effects(facts=act.effects.facts):
            raise unsupported("an event that remembers that the hero could not pay is not supported")
        if not act.effects.shop and not self._prerequisites.happens_once(act):
            raise unsupported("an event that can be repeated for a gain is understood only as a shop")
        ways, is_open = list(self._prerequisites.ways(index)), self._survey.is_walkable(act.at)
        appears = is_open and not act.tile.can_pass
        if ways and (appears or (is_open and (act.is_optional or not act.leaves))):
            self._geography.check_no_thoroughfare(act.at)
        self._drafts += [
            Draft(replace(n, blocks=not appears, gain=n.gain.plus(act.refund)), index, way)
            for n in nodes_of(self._survey, act)
            for way in ways
        ]
        # What follows the loss of the last modelled ending is not worked out, though it may lead to another ending.
        if not act.effects.wins and self._stairways.areas.ends_all_hope(act) and any(map(self._leads_out, self._acts)):
            way_out = Node(Kind.PASSAGE, act.at, _EXIT, blocks=False, leaves=False)
            self._drafts.append(Draft(way_out, None, Alternative(frozenset({index}))))
        if act.range == Range.ANYWHERE:
            self._links.append((self._start, act.at))
        if act.effects.shop and self._survey.rules.shops_seen_past_items:
            self._links += [(view, act.at) for view in sorted(self._geography.views_of(act.at))]

    def _add_changes(self, index: int, act: Act) -> None:
        """What the act does to other tiles."""
        for at in act.effects.hides + [at for at, placed in act.effects.places.items() if not placed]:
            if (
                (at != act.at or act.is_gate)
                and at in self._survey.tiles
                and not self._geography.is_ground(at)
                and not act.effects.wins
            ):
                self._drafts.append(Draft(Node(Kind.PASSAGE, at, "Passage"), None, Alternative(frozenset({index}))))
        for at, placed in act.effects.places.items():
            if (
                placed
                and at in self._survey.tiles
                and (self._geography.is_ground(at) or at in self._geography.removable)
            ):
                with self._survey.blaming(at):
                    self._geography.check_no_thoroughfare(at)

        for at in act.effects.shows:
            if at in self._survey.hidden and not self._survey.tiles[at].can_pass:
                with self._survey.blaming(at):
                    self._check_shown(at)

    def _check_shown(self, at: Position) -> None:
        """A wall closes a way as much as a monster does, and it can also stand before a character or a stair."""
        if any(act.at == at and act.effects.goes_to for act in self._acts):
            return
        self._geography.check_no_thoroughfare(at)
        lasting = {act.at for act in self._acts} - self._geography.removable
        lands_here = any(act.effects.goes_to == at for act in self._acts)
        if lands_here or lasting.intersection(self._geography.beside(at)):
            raise unsupported("something appears on this tile and closes a way, which is not supported")

    def _with_one_ending(self, nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        """Where only one floor's ending counts, any other is a move after which nothing wins."""
        if not (name := ending_of(self._setup.rules)) or self._setup.reach is not None or self._setup.clear:
            return nodes
        level, ids = self._project.level_number(name), self._project.level_ids
        endings = {index: node.at.level for index, node in enumerate(nodes) if node.wins}
        if level not in endings.values():
            known = ", ".join(ids[number] for number in sorted(set(endings.values())))
            raise InputError(f"no ending is on {ids[level]}" + (f"; there is one on {known}" if known else ""))
        others = {index for index in endings if endings[index] != level}
        changed = {index: replace(nodes[index], wins=False, leaves=False) for index in others}
        for index in endings.keys() - others:
            changed[index] = replace(nodes[index], barred_by=tuple(sorted({*nodes[index].barred_by, *others})))
        return tuple(changed.get(index, node) for index, node in enumerate(nodes))

    def _beyond(self, nodes: tuple[Node, ...]) -> Beyond | None:
        if not (exits := tuple((index, node.barred_by) for index, node in enumerate(nodes) if node.name == _EXIT)):
            return None
        facts = self._opening.facts
        supplies = supplies_of(self._project, self._survey.rules, self._levels, self._start, facts)
        are_all_unsure_stairs = {nodes[index].at for index, _ in exits} <= {at for at, _ in self._unsure_links}
        return Beyond(exits, supplies, tuple(self._unsure_links) * are_all_unsure_stairs)

    def _caveats(self, nodes: tuple[Node, ...], rules: str) -> tuple[str, ...]:
        read = {fact for act in self._acts for fact in act.outcome.assumes} | AMOUNTS.keys()
        chosen = ", ".join(sorted(self._opening.chosen & read))
        default = f"data.js: the answers at the start decide {chosen}; these values hold for the default answers"
        assumed = (f"{file} is assumed harmless: {cause}" for file, cause in self._project.doubtful_code.items())
        exits = sorted({node.at for node in nodes if node.name == _EXIT})
        places = ", ".join(f"{self._project.level_ids[at.level]} ({at.x},{at.y})" for at in exits)
        unknown = f"under {rules}, play past {places} cannot be modelled; while it might go there, values are brackets"
        return (*assumed, *([default] if chosen else []), *([unknown] if exits else []))

    def floor(self) -> Floor:
        for index, act in enumerate(self._acts):
            with self._survey.blaming(act.at):
                self._add(index, act)
        with self._among_the_obstacles():
            nodes, excursion = link(self._survey, self._acts, self._drafts, self._stairways)
        self._survey.obstacles.refuse()
        endings, nodes = [index for index, node in enumerate(nodes) if node.wins], self._with_one_ending(nodes)
        if not self._setup.clear and not any(node.wins for node in nodes):
            raise InputError(
                "no stair leads to the goal"
                if self._setup.reach
                else "no event wins the game; name a floor to reach as the goal"
            )
        goal = Goal.CLEAR if self._setup.clear else Goal.BOSS if self._setup.reach is None else Goal.STAIRS
        standing = {node.at for node in nodes if node.blocks and node.kind != Kind.STAIRS}
        levels = tuple(self._terrain(level, standing) for level in range(self._survey.levels.stop))
        if self._start in standing or levels[self._start.level][self._start.y][self._start.x] in terrain.SOLID:
            raise InputError(f"the hero starts at {self._start}, which is not free")
        rules = canonical(self._setup.rules, harmless=bool(self._project.doubtful_code))
        names = tuple(self._project.level_ids[: len(levels) + 1]), rules
        hero, caveats = self._setup.hero or self._hero, self._caveats(nodes, rules)
        # A move that closes an exit takes nothing away inside the model, so the searches need not know of it.
        inside = tuple(replace(node, barred_by=()) if node.name == _EXIT else node for node in nodes)
        floor = Floor(self._project.name, levels, inside, hero, self._start, goal, tuple(self._links), *names, caveats)
        others = tuple(index for index in endings if not nodes[index].wins)
        return check_floor(replace(floor, beyond=self._beyond(nodes), excursion=excursion, other_endings=others))

    def _terrain(self, level: int, standing: set[Position]) -> tuple[str, ...]:
        if level not in self._survey.levels and all(at.level != level for at in standing):
            return (terrain.WALL,)
        stairs = {
            act.at: act.effects.goes_to.level >= level
            for act in self._acts
            if act.effects.goes_to and not act.is_latent
        }

        def symbol(at: Position) -> str:
            is_open = at in self._survey.tiles and self._survey.is_walkable(at)
            if at in stairs:
                up, down = (
                    (terrain.UP_STAIR, terrain.DOWN_STAIR)
                    if is_open
                    else (terrain.SOLID_UP_STAIR, terrain.SOLID_DOWN_STAIR)
                )
                return up if stairs[at] else down
            return terrain.GROUND if is_open or at in standing else terrain.WALL

        rows = self._project.levels[level].map
        return tuple("".join(symbol(Position(level, x, y)) for x in range(len(row))) for y, row in enumerate(rows))


def _compile(project: Project, setup: Setup, first_ending: bool) -> Floor:
    """Things that play cannot reach stay on the map, and so in the hash, unless they prevent reading the rest."""
    try:
        return _Assembler(project, setup, only_reachable=False, first_ending=first_ending).floor()
    except InputError:
        return _Assembler(project, setup, only_reachable=True, first_ending=first_ending).floor()


def compile_tower(project: Project, setup: Setup) -> Floor:
    """If the floors above the lowest ending cannot be read, the stairs to them become exits from the model."""
    floor = _compile(project, dataclasses.replace(setup, rules=with_ending(setup.rules, "")), first_ending=True)
    try:
        return _compile(project, setup, first_ending=False) if floor.beyond or ending_of(setup.rules) else floor
    except InputError:
        if (name := ending_of(setup.rules)) and project.level_number(name) >= len(floor.terrain):
            raise
        return _compile(project, setup, first_ending=True) if name else floor
