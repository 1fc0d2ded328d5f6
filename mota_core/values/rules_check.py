"""Checks that the moves, as the engine now plays them, still fit the model that all pruning and bounds rest on.

The damage formula may be anything. But an edit elsewhere, such as a cap on HP, would make exact values wrong. So each
new version of the source first plays small seeded floors, with amounts from tens up to the limits.
"""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from random import Random

from mota_core.encoding.board import Board
from mota_core.encoding.pruning import OPTIMUM
from mota_core.engine.layout import IMPOSSIBLE
from mota_core.game.errors import InputError
from mota_core.game.floor import GROUND, Floor, Goal, Node, Scale
from mota_core.game.limits import MOST
from mota_core.game.pieces import KEY_COLOURS, Kind, Monster, Position, Resources
from mota_core.jit.cache_folder import kernel_cache_root
from mota_core.jit.fingerprint import code_fingerprint
from mota_core.search.exhaustive import exhaustive_value
from mota_core.search.forward import Search
from mota_core.values.state import State

_FLOORS, _COLUMNS, _BUDGET = 24, 4, 1_000_000
_LARGEST_UNITS = Resources(*(most // 200 for most in MOST))


@cache
def check_rules() -> None:
    """Raises `InputError` with the assumption that fails, and an example."""
    passed = kernel_cache_root() / f"rules-checked.{code_fingerprint('values.rules_check')}"
    if passed.exists():
        return
    for seed in range(_FLOORS):
        is_large = seed % 4 == 0
        board = Board(_seeded_floor(rng := Random(seed), _LARGEST_UNITS if is_large else Resources(*[1] * len(MOST))))
        # Wrong moves can make a search fail, so it runs only if none were found.
        for fault in chain(_wrong_moves(board, rng), _wrong_optimum(board)):
            raise InputError(f"the engine's moves break an assumption of the solver: {fault}", "unsupported")
    passed.touch()


def _seeded_floor(rng: Random, units: Resources) -> Floor:
    """Two rows of things, with the hero at one end and the boss at the other."""

    def some(**most: int) -> Resources:
        return Resources(**{name: getattr(units, name) * rng.randint(1, amount) for name, amount in most.items()})

    def monster() -> Monster:
        spoils = some(gold=5, exp=5)
        return Monster(rng.randint(5, 40), rng.randint(3, 15) * units.atk, rng.randint(0, 5), spoils.gold, spoils.exp)

    key = rng.choice(KEY_COLOURS)
    places = [Position(0, x, y) for x in range(1, _COLUMNS + 1) for y in range(2)]
    at = iter(rng.sample(places, len(places)))
    nodes = [
        *(Node(Kind.FIGHT, next(at), "a monster", monster()) for _ in range(2)),
        Node(Kind.COLLECT, next(at), "a potion", gain=some(hp=20)),
        Node(Kind.COLLECT, next(at), "a gem", gain=some(**{rng.choice(["atk", "defense", "mdef"]): 4})),
        Node(Kind.COLLECT, next(at), "a key", gain=some(**{key: 1})),
        Node(Kind.DOOR, next(at), "a door", price=Resources(**{key: 1})),
        Node(Kind.SHOP, next(at), "a shop", None, some(gold=5), some(hp=3, atk=1), price_rise=units.gold, leaves=False),
        Node(
            Kind.COLLECT,
            next(at),
            "a multiplier",
            scale=Scale(3, 2, rng.random() < 0.5) if rng.random() < 0.4 else None,
        ),
        Node(Kind.FIGHT, Position(0, _COLUMNS + 1, 0), "the boss", monster(), wins=True),
    ]
    hero = some(hp=40, atk=4, defense=3, gold=3, **{key: 1}).plus(Resources(hp=20 * units.hp, atk=6))
    terrain = ((GROUND * (_COLUMNS + 2),) * 2,)
    return Floor("seeded", terrain, tuple(sorted(nodes, key=lambda node: node.at)), hero, Position(0, 0, 0), Goal.BOSS)


def _modelled(node: Node, hero: Resources, cost: int, purchases: int) -> Resources:
    """The hero after a move, as the solver assumes it to be."""
    spoils = Resources(gold=node.monster.gold, exp=node.monster.exp) if node.monster else Resources()
    hero = hero.plus(node.price, -1).plus(Resources(hp=cost, gold=node.price_rise * purchases), -1).plus(spoils)
    if scale := node.scale:
        names = ("hp", "atk", "defense") if scale.stats else ("hp",)
        hero = hero._replace(**{name: getattr(hero, name) * scale.numerator // scale.denominator for name in names})
    return hero.plus(node.gain)


def _wrong_moves(board: Board, rng: Random) -> Iterator[str]:
    """Each option along one random game must do just what the floor and the formula say."""
    state, purchases, nodes = State(board, board.start), 0, board.floor.nodes
    while not state.won and state.hero.hp > 0:
        hero, moves = state.hero, state.moves()
        for index in (i for i in range(len(nodes)) if state.has_reached(i) and not state.is_cleared(i)):
            node = nodes[index]
            cost = board.hazards.fights.cost(node.monster, *hero[:4]) if node.monster else 0
            expected = _modelled(node, hero, cost, purchases)
            if (index in moves) != (cost < IMPOSSIBLE and min(expected[1:]) >= 0):
                verdict = "is allowed" if index in moves else "is refused"
                yield (
                    "a move in reach is legal exactly if it can be paid for or the monster can be hurt. "
                    f"But for a hero with {hero.describe()}, {node.name} {verdict}"
                )
            elif index in moves and (after := state.after(index)).hero != expected:
                yield (
                    "a move changes the hero by just its cost, price and gains, and nothing is capped. "
                    f"But {node.name} takes a hero with {hero.describe()} to {after.hero.describe()}, "
                    f"and not to {expected.describe()}"
                )
        if not moves:
            break
        move = rng.choice([index for index in moves if not nodes[index].wins] or list(moves))
        state, purchases = state.after(move), purchases + (nodes[move].kind == Kind.SHOP)


def _wrong_optimum(board: Board) -> Iterator[str]:
    search = Search(board.encoding(OPTIMUM), board.project(OPTIMUM, board.start[None]), _BUDGET, 0)
    if search.finished and (truth := exhaustive_value(board, board.start, _BUDGET)) not in (None, search.best_hp):
        things = ", ".join(f"{node.name} at {node.at}" for node in board.floor.nodes)
        yield (
            f"pruning never changes a value. But it gives {search.best_hp} HP in place of {truth}, "
            f"for a hero with {board.floor.hero.describe()} on a floor with {things}"
        )
