"""The four design targets: one winning set, small slack, the heuristic fails, and random play fails."""

from contextlib import suppress
from dataclasses import dataclass

from mota_core.agents.play import play
from mota_core.agents.search import LeastDepth, least_depth
from mota_core.design.sweep import Sweep, winnable_hp
from mota_core.encoding.board import Board
from mota_core.formats.engine_file import EngineFile, with_engine
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import PIPELINE_BUDGET, check_floor
from mota_core.review.explanations import why_no_win
from mota_core.values.optimal_route import annotate_route
from mota_core.values.value_table import solve_floor
from mota_core.values.winning_sets import WinningSets, find_winning_sets, nodes_of

MAX_SLACK = 15
RANDOM_GAMES = 500
_SETS_SHOWN = 12


@dataclass(frozen=True)
class Difference:
    """How a winning set differs from the best one."""

    final_hp: int
    adds: list[str]
    omits: list[str]


@dataclass(frozen=True)
class Check:
    """What `check` measured. A field is None if it is unknown, or if it needs a win and the floor has none."""

    floor: str
    start_hp: int
    optimum: int | None
    upper_bound: int
    targets: dict[str, bool | None]
    winning_sets: int | None
    optimal_sets: int | None
    other_sets: list[Difference]
    states: int
    critical: int | None
    forced: int | None
    lose_share: float | None
    heuristic_hp: int
    random_wins: int
    random_win_chance: float | None
    lowest_winnable_hp: int | None
    suggested_hp: int | None
    why_no_win: str | None
    search_wins: bool | None
    least_depth: int | None
    losing_depth: int


def start_hps(floor: Floor, max_slack: int, max_states: int) -> tuple[int | None, int | None]:
    """The lowest start HP that wins, and the highest with one winning set and little slack."""
    with suppress(InputError):  # past the budget, or where more HP may be worse
        if (base := winnable_hp(floor, max_states)) and (
            swept := Sweep(floor, base + max_slack, max_states)
        ).is_complete:
            lowest = swept.lowest()
            rows = map(swept.row, range(lowest, min(lowest, base) + max_slack + 1))
            tight = (row.start_hp for row in rows if row.winning_sets == 1 and row.upper_bound <= max_slack)
            return lowest, max(tight, default=None)
    return None, None


def _differences(board: Board, found: WinningSets) -> list[Difference]:
    def named(nodes: set[int]) -> list[str]:
        return [f"{board.floor.nodes[node].name} {board.floor.nodes[node].at}" for node in sorted(nodes)]

    best, *others = (nodes_of(board, obstacles) for obstacles in found.sets[: _SETS_SHOWN + 1])
    ends = found.final_hp[1:].tolist()
    return [Difference(hp, named(other - best), named(best - other)) for other, hp in zip(others, ends, strict=False)]


def _total(flags: list[bool | None]) -> int | None:
    return None if None in flags or not flags else flags.count(True)


def check(
    floor: Floor, *, max_slack: int = MAX_SLACK, max_states: int = PIPELINE_BUDGET, engine: EngineFile = None
) -> Check:
    """Measure a floor against the four design targets.

    They are: it has one winning set, a perfect player has little HP to spare, the heuristic loses, and so do 500 games
    of random play.

    Args:
        floor: The floor to measure.
        max_slack: The highest optimum that still counts as little HP to spare.
        max_states: The most states that each search may hold.
        engine: A Python file whose function `damage` replaces the formula. By default, the floor keeps its own.

    Returns:
        An object whose `targets` maps each target's name to True, False or None for unknown. Its other attributes
        are the evidence, and docs/lab.md lists them.

    Raises:
        InputError: One of the floor's numbers is out of range.
    """
    floor = with_engine(check_floor(floor), engine)
    table = solve_floor(floor, max_states)
    board, root = table.board, table.root
    found = find_winning_sets(board, max_states) if root.exact else None
    found = found if found and found.final_hp.max(initial=0) == root.low else None
    sets = len(found.sets) if found else None if root.high else 0
    steps = [step for step in annotate_route(table) if not step.automatic]
    shares = [
        step.n_losing / (step.n_options - 1) for step in steps if step.n_losing is not None and step.n_options > 1
    ]
    heuristic, random = play(floor), play(floor, "random", RANDOM_GAMES, max_states=max_states)
    lowest, suggested = start_hps(floor, max_slack, max_states) if root.exact else (None, None)
    depths = least_depth(board, max_states) if root.high else LeastDepth(False, None, 0)
    targets = {
        "one_winning_set": None if sets is None else sets == 1,
        "small_slack": 0 < root.low <= max_slack if root.exact or root.low > max_slack else None,
        "heuristic_fails": not heuristic.wins,
        "random_play_fails": not random.wins,
    }
    return Check(
        floor=floor.name,
        start_hp=floor.hero.hp,
        optimum=root.low or None,
        upper_bound=root.high,
        targets=targets,
        winning_sets=sets,
        optimal_sets=int((found.final_hp == root.low).sum()) if found else sets,
        other_sets=_differences(board, found) if found and root.low else [],
        states=found.states if found else root.states,
        critical=_total([step.critical for step in steps]),
        forced=_total([step.forced for step in steps]),
        lose_share=sum(shares) / len(shares) if shares and all(s.n_losing is not None for s in steps) else None,
        heuristic_hp=heuristic.final_hp or 0,
        random_wins=random.wins,
        random_win_chance=random.win_chance,
        lowest_winnable_hp=lowest,
        suggested_hp=suggested,
        why_no_win=None if root.high else why_no_win(table.start),
        search_wins=depths.wins,
        least_depth=depths.depth,
        losing_depth=depths.losing_depth,
    )
