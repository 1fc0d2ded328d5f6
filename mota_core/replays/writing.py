"""Spells out a route as the steps of a replay: the walks, stairs, flights and answers between its moves."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby, pairwise
from typing import NamedTuple

from mota_core.encoding.board import Board
from mota_core.formats.logs.h5route import write_h5route
from mota_core.formats.mota_js.counters import without_counters
from mota_core.formats.mota_js.known_play import Script, difficulties_of, opening_of
from mota_core.formats.mota_js.outcome import Effects
from mota_core.formats.mota_js.project import Project
from mota_core.formats.mota_js.rules import live_game_of
from mota_core.game.episode import Replay
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.pieces import Kind, Position
from mota_core.replays.following import modelled_facts
from mota_core.replays.tile_game import WAYS, Block, Steps, TileGame, changes_numbers
from mota_core.values.open_ends import exits_left
from mota_core.values.state import State

_WAY_OF = {offset: way for way, offset in WAYS.items()}


class _Leg(NamedTuple):
    side: Position | None  # where the hero walks first; None before a flight
    steps: list[str]


class _UnansweredError(Exception):
    """A menu of this many entries came up."""


def _step(side: Position, to: Position) -> str:
    return _WAY_OF[to.x - side.x, to.y - side.y]


def _choices(answers: Sequence[int] | Iterator[int]) -> list[str]:
    return [f"choices:{answer}" for answer in answers]


class _Writer:
    """Every step is also played in a `TileGame`, which therefore knows the map as it then is."""

    def __init__(self, project: Project, start: State) -> None:
        live, self._floor = live_game_of(project), start.board.floor
        answers = iter(live.written_answers)
        opening = opening_of(project, None, (lambda _: next(answers)) if live.written_answers else None)
        self._moves_directly = bool(project.data.flags.get("enableMoveDirectly"))
        self._steps = Steps()
        self._steps.taken += _choices(opening.answers)
        facts, walks_onto_items = modelled_facts(opening, live), not (self._moves_directly or live.stops_before_items)
        self.game = TileGame(without_counters(project), start, facts, self._steps, walks_onto_items)
        self.game.begin()

    def _take(self, steps: list[str]) -> None:
        self._steps.left += steps
        self.game.play_on()

    def _ways_through(self, at: Position, block: Block) -> Iterator[tuple[Script, Effects]]:
        """What touching the tile would do, for each way of answering its menus."""
        for answers in (pending := [list[int]()]):

            def choose(count: int, given: Iterator[int] = iter(answers)) -> int:  # noqa: B008
                if (answer := next(given, None)) is None:
                    raise _UnansweredError(count)
                return answer

            script = self.game.script(at, choose, block.tile_class)
            try:
                yield script, script.effects_of(block.commands)
            except _UnansweredError as menu:
                pending += [[*answers, answer] for answer in range(menu.args[0])]
            except InputError:
                continue

    def _legs_from(self, start: Position) -> Iterator[tuple[_Leg, Position]]:
        """The ways on from a region that make no move, each with where the hero can then stand."""
        game = self.game
        # Taking a stair from one of these tiles could leave the model.
        unsure = {self._floor.nodes[node].at for node in exits_left(self._floor, game.state.cleared_nodes())}
        for level in sorted(game.visited - {start.level}):
            if landing := game.landing(level, start.level):
                yield _Leg(None, [f"fly:{game.project.level_ids[level]}"]), landing
        for at, sides in game.region(start).sides.items():
            block, side = game.block(at), next((side for side in sides if side not in unsure), None)
            if not (block and side) or block.kind in (None, Kind.FIGHT, Kind.DOOR):
                continue
            for script, effects in self._ways_through(at, block):
                is_no_move = effects == Effects() or (game.move_at(at) is None and not changes_numbers(effects))
                if is_no_move and not effects.shop and (effects.goes_to or block.can_enter or at in effects.hides):
                    yield _Leg(side, [_step(side, at), *_choices(script.answers)]), effects.goes_to or at
                    break

    def _journeys(self) -> Iterator[tuple[list[_Leg], Position]]:
        """Each tile that legs lead to, with the fewest that do. The nearest come first."""
        yield [], self.game.at
        legs_to = {self.game.at: list[_Leg]()}
        for start in (starts := [self.game.at]):
            for leg, end in self._legs_from(start):
                if end not in legs_to:
                    legs_to[end] = [*legs_to[start], leg]
                    starts.append(end)
                    yield legs_to[end], end

    def _legs_to(self, target: Position) -> tuple[list[_Leg], Position]:
        """The fewest legs after which the target can be touched, and the tile from which."""
        for legs, end in self._journeys():
            if sides := self.game.region(end).sides.get(target):
                return legs, sides[0]
        raise InputError(f"no way to {self._floor.place(target)} was found")

    def _walk(self, to: Position) -> None:
        """A direct move is written even if it goes nowhere, since only some engines walk onto an item."""
        came_from, path = self.game.region(self.game.at).came_from, [to]
        while path[0] != self.game.at:
            path.insert(0, came_from[path[0]])
        steps = [_step(*pair) for pair in pairwise(path)]
        if self._moves_directly and not self.game.project.levels[to.level].cannot_move_directly:
            stands_on_event = bool(self.game.block(self.game.at))
            steps[stands_on_event:] = [f"move:{to.x}:{to.y}"] if steps or not stands_on_event else []
        self._take(steps)

    def _approach(self, target: Position) -> str:
        """Go to the target's side, and return the step into it."""
        legs, side = self._legs_to(target)
        for leg in legs:
            if leg.side:
                self._walk(leg.side)
            self._take(leg.steps)
        self._walk(side)
        return _step(side, target)

    def _touch(self, at: Position) -> tuple[list[str], Script, Effects]:
        """Go to the tile. Returns the steps that make something happen there, and what does."""
        step, block = self._approach(at), self.game.block(at)
        for script, effects in self._ways_through(at, block) if block else ():
            if effects != Effects():
                return [step, *_choices(script.answers)], script, effects
        raise InputError(f"nothing happens at {self._floor.place(at)}")

    def make_move(self, node: int) -> None:
        self._take(self._touch(self._floor.nodes[node].at)[0])

    def make_purchases(self, nodes: list[int]) -> None:
        """They are all in one shop."""
        at, game = self._floor.nodes[nodes[0]].at, self.game
        steps, script, effects = self._touch(at)
        steps += [] if script.opens_shop else [f"shop:{effects.shop}"]
        state, offers = game.state, game.offers(effects.shop or "")
        for node in nodes:
            scripts = [Script(game.project, at, state.hero, game.facts) for _ in offers]
            state = state.after(node)
            answers = (
                [index, *script.answers]
                for index, (offer, script) in enumerate(zip(offers, scripts, strict=True))
                if script.buy(offer) == state.hero
            )
            steps += _choices(next(answers, []))
        self._take([*steps, "choices:-1"])

    def steps(self) -> tuple[str, ...]:
        return *self._steps.taken, *_choices(self.game.ending.answers_to_the_ending() if self.game.ending else ())


def replay_file(project: Project, floor: Floor, route: Sequence[int]) -> bytes:
    """An .h5route that plays a route from the start. `floor` is the project under the rules `game`."""
    board = Board(floor)
    first_state = State(board, board.start)
    writer = _Writer(project, first_state)
    try:
        for shop, nodes in groupby(route, lambda n: floor.nodes[n].at if floor.nodes[n].kind == Kind.SHOP else None):
            for node in [] if shop else nodes:
                writer.make_move(node)
            if shop:
                writer.make_purchases(list(nodes))
    except EOFError:
        raise InputError("no replay can be written: an event asks something as the hero passes by") from None
    except InputError as error:
        raise InputError(f"no replay can be written: {error}", error.code) from None
    if writer.game.state != reduce(State.after, route, first_state):
        raise InputError("no replay can be written: its steps do not end as the route does")
    first, difficulty = project.data.first_data, next((one.name for one in difficulties_of(project)), None)
    return write_h5route(Replay(project.replay_name, difficulty or "", writer.steps()), first.version)
