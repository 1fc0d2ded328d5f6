"""The error-analysis tables. To add one, write the function that builds it and give it an entry here.

The exported files, the inventory of an outputs folder and the report's data all follow from `STUDY_TABLES`.
This module names each function instead of importing it, so that listing the tables does not load polars.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from mota_core.analysis.tables import (
    ARRIVALS,
    CONDITIONS,
    DECISIONS,
    EPISODES,
    FLOORS,
    MISTAKES,
    ROUTE_TRAPS,
    ROUTES,
    TABLES,
    Column,
    Table,
)

GRID = "grid"  # the table `grid_cells` as it is laid out for a page. Its columns are the floors, so it has no entry
GROUP = "<group>"  # in a table's `order`, this stands for all of the group keys
GROUP_KEYS = {c.name: c for c in (*EPISODES.pick("floor", "floor_hash", "agent", "condition"), *CONDITIONS.pick("arm"))}


class StudySettings(Struct, frozen=True):
    """The config keys that only the error-analysis tables and the figures depend on."""

    group_by: Sequence[str]
    compare: str | None = None
    pair_by: Sequence[str] = ()
    within: str | None = None
    baseline: str | None = None
    where: Sequence[str] = ()
    detect: float = 0.2
    figure_floors: int = 0
    floor_pdfs: bool = False


def group_column(key: str, type: type[Any] = str) -> Column:
    """The column of a group key. The type of one of the user's own keys follows from its values."""
    return GROUP_KEYS.get(key) or Column(key, type, "The value of this key in the episodes' metadata or settings.")


@dataclass(frozen=True)
class StudyTable(Table):
    """An error-analysis table.

    In `order`, a leading minus sorts from high to low, and a group key that the run does not group by is skipped.
    Rows that tie are sorted by the other columns, from left to right.
    """

    builder: str  # "module.function" in this package; it takes a `Corpus` and returns a `LazyFrame`
    heading: str | None = None  # of its section in the HTML report, which leaves out a table that has none
    grouped: bool = True  # whether the run's group keys come before `columns`
    file_per_floor: bool = False  # whether each floor's rows are also exported on their own, as NAME/FLOOR

    def all_columns(self, group_keys: Sequence[str]) -> tuple[Column, ...]:
        keys = group_keys if self.grouped else ()
        return (*map(group_column, keys), *(column for column in self.columns if column.name not in keys))


ACTION = "kind", "target", "level", "x", "y", "choice"
BEST_ACTION = "best_target", "best_level", "best_x", "best_y", "best_choice"
PARTING_MOVE = "turn", *ACTION, "cost", "value_after", "value_after_max"
FAILURES = {
    "lost_by_move": "lost by a move",
    "illegal_answer": "ended by an illegal answer",
    "turn_limit": "ended by the turn limit",
    "gave_up": "given up",
    "other_failures": "lost with no win known, or no longer replay",
}
_COUNTED = (
    Column("episodes", int, "In how many episodes this happened."),
    Column("example", str, "The id of one of those episodes."),
)
_EXAMPLE = _COUNTED[1], Column("turn", int, "The turn in that episode.")
_COMPARED = (
    Column("floor", str, "The floor's name. Null in the row over all floors."),
    *EPISODES.pick("floor_hash"),
    Column("a", str, "The lower of two values of the compared key. Numbers go by size, and before text."),
    Column("b", str, "The higher of the two values, or the baseline."),
)
_WITHIN = Column("within", str, "The value of the key `within`. Null in the rows over all its values.")
P_VALUES = "p_floors", "p_fisher", "p_sign"


def _holm(test: str) -> Column:
    return Column(f"{test}_holm", float, f"{test} with Holm's adjustment, among the rows of its kind.")


def _for_each_side(*columns: Column) -> tuple[Column, ...]:
    return tuple(
        Column(f"{column.name}_{side}", column.type, f"For {side}: {column.description}")
        for side in "ab"
        for column in columns
    )


_ENTRIES = (
    StudyTable(
        "summary",
        "One row for each group: how its episodes ended, and how often the agent erred.",
        (
            Column("episodes", int, "The episodes that were judged and not interrupted."),
            Column("wins", int, "The episodes whose replay wins."),
            Column("win_rate", float, "Wins over episodes."),
            Column("win_rate_low", float, "The lower end of the win rate's 95 % Wilson interval."),
            Column("win_rate_high", float, "The upper end of the win rate's 95 % Wilson interval."),
            Column("deaths", int, "The episodes in which the hero died."),
            Column("stuck", int, "The episodes that ended with no action that the hero would survive."),
            Column("mean_hp_ratio", float, "The mean of final HP over the optimum, among wins."),
            Column("decisions", int, "The agent's own turns with several options and an exact regret, unless routine."),
            Column("errors", int, "Those decisions with a regret above 0."),
            Column("error_rate", float, "Errors over decisions."),
            Column("diverged", int, "The episodes whose log disagrees with today's rules."),
            Column("unfinished", int, "The episodes that ended while the hero could still act."),
            Column("crashed", int, "The runs that failed and left no log."),
            Column("not_judged", int, "The other runs whose log is missing or not usable."),
            Column("interrupted", int, "The episodes cut off from outside before the game had ended."),
            Column("lost", int, "The episodes that are proven lost."),
            Column("mean_hp_short_at_loss", float, "The mean shortfall just after the loss, where there is one."),
            Column("no_hp_short_at_loss", int, "The lost episodes without one: dead, no HP would do, or unknown."),
            Column(
                "mean_hp_short_at_end", float, "The mean shortfall at the end of lost episodes, where there is one."
            ),
            Column("no_hp_short_at_end", int, "The lost episodes without one: dead, no HP would do, or unknown."),
            Column("mean_goal_score", float, "The mean goal score. Null if that of any episode is unknown."),
            Column("mean_llm_calls", float, "The mean number of calls of the model, over the episodes that say."),
            Column("mean_parse_errors", float, "The mean number of parse errors, over the episodes that say."),
            Column("mean_seconds", float, "The mean time of an episode's calls, over the episodes that say."),
            Column("mean_reasoning_chars", float, "The mean length of all reasoning, over the episodes that say."),
            Column("mean_input_tokens", float, "The mean number of tokens sent, over the episodes that say."),
            Column("mean_output_tokens", float, "The mean number of tokens written, over the episodes that say."),
            Column("highest_floor", str, "In a tower, the id of the highest level that any episode reached."),
            *(Column(name, int, f"The failures that were {words}.") for name, words in FAILURES.items()),
            Column("win_rate_min", float, "The win rate if all interrupted and crashed runs had failed."),
            Column("win_rate_max", float, "The win rate if all of them had won that are not proven lost."),
            Column("distinct", int, "How many different plays the episodes are."),
        ),
        order=(GROUP,),
        builder="outcomes.summary",
        heading="Win rates",
    ),
    StudyTable(
        "comparisons",
        "One row for each two values of the key `compare`, on each floor and over all floors.",
        (
            *_COMPARED,
            *_for_each_side(
                Column("episodes", int, "The episodes that count, in the strata that both sides played."),
                Column("wins", int, "Those whose replay wins."),
            ),
            Column("difference", float, "win_rate_a minus win_rate_b."),
            Column("difference_low", float, "The lower end of its 95 % interval: by floor, if there are several."),
            Column("difference_high", float, "The upper end of its 95 % interval: by floor, if there are several."),
            Column("p_fisher", float, "The exact conditional test over the strata, with the episode as its unit."),
            _holm("p_fisher"),
            Column("pairs", int, "The pairs of episodes of one stratum that agree in the keys `pair_by`."),
            Column("only_a", int, "The pairs in which a won and b did not."),
            Column("only_b", int, "The pairs in which b won and a did not."),
            Column("p_sign", float, "The exact sign test, with the pair as its unit. Null without pairs."),
            _holm("p_sign"),
            *_for_each_side(Column("unpaired", int, "The episodes without a partner.")),
            Column("no_value", int, "The episodes that are left out because they have no value for the key."),
            *_for_each_side(Column("mean_hp_ratio", float, "The weighted mean HP ratio, where both sides have one.")),
            Column("hp_ratio_difference", float, "The mean HP ratio of a minus that of b."),
            Column("hp_ratio_pairs", int, "The pairs in which both episodes have an HP ratio."),
            Column("paired_hp_ratio_difference", float, "a's HP ratio minus b's in those pairs, as a mean of floors."),
            Column("hp_ratio_floors", int, "The floors on which both sides have an HP ratio."),
            _WITHIN,
            Column("floors", int, "The floors that both sides played."),
            Column("strata", int, "The strata that both sides played."),
            Column("p_floors", float, "The sign-flip test, with the floor as its unit. Null for a single floor."),
            _holm("p_floors"),
            *_for_each_side(
                Column("win_rate", float, "The weighted mean of the strata's win rates."),
                Column("distinct", int, "How many different plays the episodes are."),
                Column("interrupted", int, "The interrupted episodes in those strata."),
                Column("unmatched", int, "The episodes that are left out because the other side lacks their stratum."),
            ),
            Column("difference_min", float, "The difference if the interrupted games had gone worst for a."),
            Column("difference_max", float, "The difference if they had gone best for a."),
            Column("detect", float, "The difference that more_games and more_floors are for."),
            Column("more_games", int, "On one floor, how many more games the smaller side needs for a power of 80 %."),
            Column("more_floors", int, "Over several floors, how many more it takes for a power of 80 %."),
            Column("also_differ_in", str, "The keys of group_by that change together with the compared key."),
        ),
        order=("within", "floor", "floor_hash"),
        builder="comparisons.comparisons",
        heading="Comparisons",
        grouped=False,
    ),
    StudyTable(
        "mistake_differences",
        "One row for each cause and principle of the errors in a row of the comparisons.",
        (
            *_COMPARED,
            *MISTAKES.pick("cause", "principle"),
            *_for_each_side(
                Column("decisions", int, "The decisions that the summary counts, where both sides have some."),
                Column("errors", int, "Those decisions that are errors of this kind."),
                Column("error_rate", float, "The weighted mean of the strata's errors over decisions."),
            ),
            Column("difference", float, "The error rate of a minus that of b."),
            _WITHIN,
        ),
        order=("within", "floor", "floor_hash"),
        builder="comparisons.mistake_differences",
        grouped=False,
    ),
    StudyTable(
        "partings",
        "One row for each pair of episodes on one floor, with the moves at which their play first parts.",
        (
            *EPISODES.pick("floor"),
            *_COMPARED[1:],
            *_for_each_side(*EPISODES.pick("episode")),
            Column("parted", bool, "Their play parts. A side that has no move then had already ended."),
            *_for_each_side(*DECISIONS.pick(*PARTING_MOVE)),
        ),
        order=("floor", "floor_hash"),
        builder="pairing.partings",
        grouped=False,
    ),
    StudyTable(
        "grid_cells",
        "One row for each group on each floor: the numbers in a cell of the grid.",
        (
            *FLOORS.pick("floor", "floor_hash", "optimum", "upper_bound"),
            Column("episodes", int, "The episodes that were judged and not interrupted."),
            Column("wins", int, "The episodes whose replay wins."),
            Column("deaths", int, "The episodes in which the hero died."),
            Column("mean_hp_ratio", float, "The mean of final HP over the optimum, among wins."),
            Column("highest_floor", str, "In a tower, the highest floor that any of the episodes reached."),
            Column("diverged", int, "The episodes whose log disagrees with today's rules."),
        ),
        order=(GROUP, "floor", "floor_hash"),
        builder="outcomes.grid_cells",
    ),
    StudyTable(
        "losses_by_target",
        "One row for each target at which games were lost, whatever the group, the turn or the way there.",
        (
            *EPISODES.pick("floor", "floor_hash"),
            *DECISIONS.pick(*ACTION),
            Column("lost_at", str, "turn; or, with no target, start or unknown (no one turn is proven to lose)."),
            Column("episodes", int, "The episodes that were lost there."),
            Column("cause", str, "The commonest known cause of those losses."),
            Column("with_cause", int, "How many of them have that cause."),
            Column("mean_hp_short", float, "The mean shortfall just after the loss, where there is one."),
            Column("no_hp_short", int, "The episodes without one: dead, no HP would do, or unknown."),
            *_EXAMPLE,
            Column("explanation", str, "Why that episode was lost."),
        ),
        order=("-episodes",),
        builder="mistakes.losses_by_target",
        heading="What loses games",
        grouped=False,
    ),
    StudyTable(
        "mistake_kinds",
        "One row for each cause and principle of a group's mistakes.",
        (
            *MISTAKES.pick("cause", "principle"),
            Column("errors", int, "The mistakes that the summary counts as the agent's errors."),
            Column("episodes", int, "The episodes with such an error."),
            Column("regret", int, "The sum of those errors' regrets, in HP."),
            Column("losses", int, "Those errors that lost the game."),
            Column("other_mistakes", int, "The mistakes that the summary does not count, such as the engine's."),
            Column("other_losses", int, "Those other mistakes that lost the game."),
            *_EXAMPLE,
        ),
        order=(GROUP, "-losses", "-regret"),
        builder="mistakes.mistake_kinds",
        heading="Mistakes by kind",
    ),
    StudyTable(
        "loss_census",
        "One row for each way in which a group's games were lost.",
        (
            *DECISIONS.pick("turn", *ACTION, "value_before", *BEST_ACTION),
            Column("earlier_drops", str, "The earlier turns that lowered the value, in words."),
            *_COUNTED,
        ),
        order=(GROUP, "-episodes"),
        builder="mistakes.loss_census",
        heading="What lost the game, by group and turn",
    ),
    StudyTable(
        "decision_census",
        "One row for each action chosen in a state that several episodes reach.",
        (
            Column("turn", int, "The earliest turn at which any episode acts in the state."),
            *DECISIONS.pick("state"),
            Column("reached_by", int, "How many episodes, in all groups, act in the state."),
            *DECISIONS.pick("hp_before", "value_before", "value_before_max"),
            *DECISIONS.pick("actor", *ACTION, "value_after", "value_after_max"),
            *_COUNTED,
        ),
        order=("floor", "floor_hash", "turn", "state", GROUP, "-episodes"),
        builder="mistakes.decision_census",
    ),
    StudyTable(
        "departures",
        "One row for each action with which episodes first left every optimal route.",
        (
            *DECISIONS.pick("turn", *ACTION, "value_before", "value_after", "value_after_max"),
            Column("fatal", bool, "The action lost the game. Null where unknown."),
            *DECISIONS.pick(*BEST_ACTION),
            *_COUNTED,
        ),
        order=(GROUP, "-episodes"),
        builder="mistakes.departures",
        heading="First departures from every optimal route",
    ),
    StudyTable(
        "blame",
        "One row for each actor in each group, counting the turns up to the loss.",
        (
            *DECISIONS.pick("actor"),
            Column("decisions", int, "The turns that the actor chose."),
            Column("costly", int, "Those turns that are proven to lower the value."),
            Column("regret", int, "The sum of their regrets, where known."),
            Column("losses", int, "Those turns that lost the game."),
            Column("unknown", int, "Those turns whose regret is unknown."),
            Column("overrides_that_saved", int, "Overrides that kept a win which the agent's choice would have lost."),
            Column("overrides_that_lost", int, "Overrides that lost a win which the agent's choice would have kept."),
        ),
        order=(GROUP, "actor"),
        builder="mistakes.blame",
        heading="Regret by actor",
    ),
    StudyTable(
        "overrides",
        "One row for each turn, up to the loss, at which the engine replaced the agent's choice.",
        (
            *DECISIONS.pick("episode", "turn", "own_target", "own_level", "own_x", "own_y"),
            *DECISIONS.pick("own_value", "own_value_max", *ACTION, "value_after", "value_after_max"),
            Column("verdict", str, "One of saved, lost, better, worse, same, own choice illegal or unknown."),
            *DECISIONS.pick("override_reason"),
        ),
        order=(GROUP, "episode", "turn"),
        builder="mistakes.overrides",
    ),
    StudyTable(
        "answers",
        "One row for each group that called a model: how long the calls took, and how usable the answers were.",
        (
            Column("episodes", int, "The episodes with a call, interrupted ones included."),
            Column("calls", int, "The calls of the model."),
            Column("timed_calls", int, "Those whose time is known."),
            Column("median_seconds", float, "The median time of a call."),
            Column("p90_seconds", float, "The 90th percentile of the time of a call, by nearest rank."),
            Column("truncated", int, "The answers that were cut off. Null if no log says."),
            Column("repaired", int, "The unusable answers of which the engine made a move. Null if no log says."),
            Column("plans", int, "The plans that the engine checked."),
            Column("valid_plans", int, "Those that could be played to their end."),
            Column("mean_plan_steps", float, "The mean length of a checked plan."),
            Column("mean_plan_legal", float, "The mean number of its decisions that were legal."),
            Column("commonest_break", str, "The commonest reason why a plan could not be played."),
        ),
        order=(GROUP,),
        builder="outcomes.answers",
        heading="Calls and answers",
    ),
    StudyTable(
        "progress",
        "One row for each level that a group entered, on floors and towers of several levels.",
        (
            *FLOORS.pick("floor", "floor_hash"),
            *ARRIVALS.pick("level", "level_name"),
            Column("entered", int, "The episodes that entered the level."),
            Column("episodes", int, "The group's episodes on the floor, without interrupted ones."),
            *(
                Column(f"median_{name}", float, f"The median {words} on entering.")
                for name, words in {"turn": "turn", "hp": "HP", "atk": "ATK", "def": "DEF"}.items()
            ),
        ),
        order=(GROUP, "floor", "floor_hash", "level"),
        builder="outcomes.progress",
        heading="Progress by level",
    ),
    StudyTable(
        "floors",
        "One row for each floor: its optimum, and how little room for error its optimal route leaves.",
        (
            *FLOORS.pick("floor", "floor_hash", "start_hp", "optimum", "upper_bound", "winning_sets"),
            Column("steps", int, "The steps of the optimal route."),
            Column("critical", int, "The steps at which some actions win and some lose. Null if any is unknown."),
            Column("forced", int, "The steps at which just one of several actions wins. Null if any is unknown."),
            Column("lose_share", float, "The mean share of alternatives that lose, over steps that have alternatives."),
        ),
        order=("floor", "floor_hash"),
        builder="difficulty.floors",
        heading="Difficulty",
        grouped=False,
    ),
    StudyTable(
        "routes",
        "One row for each step of a floor's optimal route.",
        (
            *ROUTES.pick("floor", "floor_hash", "step", *ACTION, "cost", "hp_after", "n_losing"),
            Column("alternatives", int, "How many other actions the hero would survive at this step."),
            *ROUTES.pick("critical", "forced"),
        ),
        order=("floor", "floor_hash", "step"),
        builder="difficulty.routes",
        grouped=False,
        file_per_floor=True,
    ),
    StudyTable(
        "traps",
        "One row for each move on a floor that is the cheapest of its kind in a winnable state, and loses.",
        (
            *ROUTE_TRAPS.pick("floor", "floor_hash", *ACTION, "cost", "winning_cost", "hp_short"),
            Column("step", int, "The first step of the optimal route at which it is a trap. Null if there is none."),
            Column("met", int, "The episodes that chose a move in a state where it is a trap."),
            Column("fell", int, "Those episodes that chose it there."),
            Column("example", str, "An episode in the state that the costs are from. Null if that is the route's."),
            Column("turn", int, "The turn in that episode."),
        ),
        order=("floor", "floor_hash", "-fell", "-met", "step"),
        builder="difficulty.traps",
        heading="Traps",
        grouped=False,
    ),
)
STUDY_TABLES = {table.name: table for table in _ENTRIES}
# No key of the user's is given one of these names. Keys such as `hp` stay free, as they never meet those of `arrivals`.
COLUMN_NAMES = {c.name for table in (*TABLES.values(), *_ENTRIES) if table is not ARRIVALS for c in table.columns}
COLUMN_NAMES.add("level_name")
