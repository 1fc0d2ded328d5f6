"""The tables in an outputs folder: each one's columns, their types and meanings, and the order of its rows."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Column:
    name: str
    type: type[str | int | float | bool]
    description: str

    def meaning(self, description: str) -> "Column":
        """The same column, described for another table."""
        return replace(self, description=description)


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]
    order: tuple[str, ...]  # the columns that the rows are sorted by; rows that tie keep their order

    def pick(self, *names: str) -> tuple[Column, ...]:
        """The named columns, for another table that repeats them."""
        by_name = {column.name: column for column in self.columns}
        return tuple(by_name[name] for name in names)


FORMAT_VERSION = 3  # `outputs.py` says what each version added

_EPISODE = Column("episode", str, "The episode's id.")
_TURN = Column("turn", int, "The number of the turn.")
_FLOOR = Column("floor", str, "The floor's name.")
_FLOOR_HASH = Column("floor_hash", str, "Identifies the floor's layout, monsters, items and hero, but not its names.")
_AGENT = Column("agent", str, "Who played: the log's task_model, or else its mode.")
_RULES = Column("rules", str, "The rule set, for a tower.")
_CONDITION = Column(
    "condition", str, "The episode's own condition, or else the label of the result file that names it."
)
_SETTINGS = Column("settings", str, "The config in that result file, as JSON.")
_METADATA = Column("metadata", str, "The episode's own metadata, and the rep and split in that result file, as JSON.")
_KIND = Column("kind", str, "The kind of action: fight, door, collect, shop, talk or stairs.")
_POSITION = (
    Column("level", int, "The level of the action's tile, from 0."),
    Column("x", int, "The column of the action's tile, from 0 at the left."),
    Column("y", int, "The row of the action's tile, from 0 at the top."),
)
_CHOICE = Column("choice", str, "The offer taken, at a shop.")
_TARGET = Column("target", str, "The name of the thing acted on.")
_ACTION = _KIND, *_POSITION, _CHOICE, _TARGET
_COST = Column("cost", int, "The HP that the action costs.")
_HP_AFTER = Column("hp_after", int, "The hero's HP after the action.")
_STAKES = (
    Column("n_options", int, "How many legal actions the hero would survive, pickups and the chosen one included."),
    Column("n_losing", int, "How many of those actions leave no win. Null while any of them is unknown."),
    Column("critical", bool, "Some of those actions keep a win and some do not. Null where unknown."),
    Column("forced", bool, "Exactly one of several actions keeps a win. Null where unknown."),
)
_HERO_AFTER = (
    *(Column(f"{stat}_after", int, f"The hero's {stat.upper()} after the action.") for stat in ("atk", "def", "mdef")),
    Column("gold_after", int, "The hero's gold after the action."),
    Column("exp_after", int, "The hero's experience after the action."),
    *(
        Column(f"{key}_after", int, f"The {key} keys held after the action.")
        for key in ("yellow", "blue", "red", "green")
    ),
)
_COSTS = (
    Column("llm_calls", int, "How often the model was called. Null where the log does not say."),
    Column("parse_errors", int, "How many of its answers were not understood. Null where the log does not say."),
    Column("seconds", float, "How long the calls took. Null where the log does not say."),
    Column("reasoning_chars", int, "The length of the reasoning, in characters. Null where the log does not say."),
    Column("input_tokens", int, "The tokens sent to the model, cached ones included. Null where the log does not say."),
    Column("output_tokens", int, "The tokens that it wrote, reasoning included. Null where the log does not say."),
)
_OVERRIDE_REASON = Column("override_reason", str, "At an override, the reason that the log gives for it.")
COST_COLUMNS = [column.name for column in _COSTS]
HERO_COLUMNS = [column.name for column in _HERO_AFTER]

FLOORS = Table(
    "floors",
    "One row for each distinct floor, from a file or from a log.",
    (
        _FLOOR,
        _FLOOR_HASH,
        Column("optimum", int, "The highest final HP known to be reachable. Null where no win is known."),
        Column("upper_bound", int, "A proven upper bound on the optimum. 0 where no win exists."),
        Column("exact", bool, "The optimum equals its upper bound, or it is proven that no win exists."),
        Column("winning_sets", int, "How many distinct sets of cleared monsters and doors win. Null if not counted."),
        Column("start_hp", int, "The hero's HP at the start."),
        Column("source", str, "The floor's file. Null for a floor that only logs hold."),
        _RULES,
    ),
    order=("floor", "floor_hash"),
)

ROUTES = Table(
    "routes",
    "One row for each step of a floor's optimal route, without pickups and free fights.",
    (
        _FLOOR,
        _FLOOR_HASH,
        Column("step", int, "The number of the step, from 1."),
        _KIND,
        *_POSITION,
        _COST,
        *_STAKES,
        _CHOICE,
        _TARGET,
        _HP_AFTER,
    ),
    order=("floor", "floor_hash", "step"),
)

ROUTE_MOVES = Table(
    "route_moves",
    "One row for each move of a floor's optimal route, pickups and free fights included.",
    (
        *ROUTES.pick("floor", "floor_hash"),
        Column("move", int, "The number of the move, from 1."),
        Column("step", int, "Its number in the table routes. Null for a pickup or a free fight."),
        *_ACTION,
        _COST,
        _HP_AFTER,
        *_STAKES,
    ),
    order=("floor", "floor_hash", "move"),
)

ROUTE_TRAPS = Table(
    "route_traps",
    "One row for each move, at a step of a floor's optimal route, that is the cheapest of its kind and loses.",
    (
        *ROUTES.pick("floor", "floor_hash", "step"),
        *_ACTION,
        _COST,
        Column("winning_cost", int, "The HP that the cheapest winning move costs: one of the same kind, if any wins."),
        Column("hp_short", int, "The least extra HP that would win after it. Null if no HP would do, or unknown."),
    ),
    order=("floor", "floor_hash", "step", "level", "x", "y", "choice"),
)

EPISODES = Table(
    "episodes",
    "One row for each judged episode.",
    (
        _EPISODE,
        Column("source", str, "The episode's log, relative to the folder of episodes."),
        _FLOOR,
        _FLOOR_HASH,
        _AGENT,
        _CONDITION,
        Column("status", str, "ok, or diverged if the log disagrees with today's rules."),
        Column("diverged_turn", int, "The first turn at which the log disagrees with today's rules."),
        Column("outcome", str, "How the replay ends: won, died, stuck or unfinished."),
        Column("final_hp", int, "The hero's HP at the end of the replay."),
        Column("hp_ratio", float, "Final HP over the optimum. Null without a win, or if the optimum is not exact."),
        Column("loss_turn", int, "The turn before which a win is known, and after which none exists."),
        Column("last_winnable_turn", int, "The last turn after which a win is known. 0 is the start."),
        Column("first_lost_turn", int, "The first turn after which no win exists. 0 is the start."),
        Column("turns", int, "How many turns were replayed."),
        Column("regret", int, "The optimum minus the value at the end. Null unless both are exact and a win existed."),
        _SETTINGS,
        _RULES,
        Column("highest_level", int, "The highest level that the hero acted on or climbed to."),
        Column("highest_floor", str, "The id of that level, in a tower."),
        Column("ending", str, "In a tower that was won: normal for its lowest ending, and hidden for a higher one."),
        Column("loss_reason", str, "Why no win exists after first_lost_turn."),
        Column("other_rules", str, "The other rule sets that fit the log. Its rows hold under all of them."),
        Column("interrupted", bool, "It was cut off from outside before the game had ended. Win rates leave it out."),
        Column("hp_short_at_loss", int, "The HP that the state after first_lost_turn is short of."),
        Column("hp_short_at_end", int, "The HP that the last state is short of: 0 if it is won or can be."),
        _METADATA,
        Column("goal_score", float, "0.5 + 0.5 * hp_ratio if won; else the share killed, times 0.35, or 0.15 if dead."),
        *_COSTS,
        Column(
            "ended_by",
            str,
            "cut_off, or if unfinished: illegal_answer, turn_limit, gave_up or diverged.",
        ),
        Column("failure", str, "Why it failed: lost_by_move or no_win if it is proven lost, else ended_by."),
        Column("last_reply", str, "The end of the agent's last answer, if that led to no turn."),
        Column("play", str, "On one floor, episodes with the same moves have the same id here."),
    ),
    order=("episode",),
)

_DECISION = (
    _EPISODE,
    _TURN,
    Column("actor", str, "Who chose the action: agent, assist, override, fallback, plan or resumed."),
    *_ACTION,
    Column("hp_before", int, "The hero's HP before the action."),
    _HP_AFTER,
    Column("value_before", int, "The highest final HP known to be reachable before the action. Null if none is known."),
    Column("value_after", int, "The highest final HP known to be reachable after the action. Null if none is known."),
    Column("value_after_max", int, "A proven upper bound on value_after. 0 where the game is lost."),
    Column("exact", bool, "value_after equals its upper bound, or the game is proven lost."),
    Column("regret", int, "The value lost by the action. Null if the game was already lost, or a value is not exact."),
    *_STAKES,
    Column("is_loss_point", bool, "A win existed before the action, and none exists after it. Null where unknown."),
    _COST,
    Column("value_before_max", int, "A proven upper bound on value_before. 0 where the game is lost."),
    Column("state", str, "An id of the state before the action. On one floor, equal states have equal ids."),
    Column("best_level", int, "The level of the best known action."),
    Column("best_x", int, "The x of the best known action."),
    Column("best_y", int, "The y of the best known action."),
    Column("best_choice", str, "The offer that the best known action takes, at a shop."),
    Column("best_target", str, "The target of the best known action."),
    Column("best_value", int, "The value after the best known action."),
    Column("own_level", int, "At an override, the level of the action that the agent had chosen."),
    Column("own_x", int, "At an override, the x of the action that the agent had chosen."),
    Column("own_y", int, "At an override, the y of the action that the agent had chosen."),
    Column("own_target", str, "At an override, the target of the action that the agent had chosen."),
    Column("own_value", int, "At an override, the value after the action that the agent had chosen."),
    Column("own_value_max", int, "A proven upper bound on own_value. Null if that action was illegal."),
    *_HERO_AFTER,
    Column("reasoning", str, "At a turn that lowers the value, the end of the agent's reasoning."),
)

_SHORTFALL = (
    Column("hp_short_before", int, "The least extra HP that would win from the state before the action."),
    Column(
        "hp_short_after",
        int,
        "The least extra HP that would win after the action: 0 if a win exists. Null if no HP would do, or unknown.",
    ),
    Column(
        "short_of",
        str,
        "What is lacking after the action: hp, a key's colour, atk, gold, exp or way. Null if winnable or unknown.",
    ),
)

DECISIONS = Table(
    "decisions",
    "One row for each replayed turn.",
    (
        *_DECISION,
        Column(
            "routine",
            bool,
            "The action costs nothing and is not known to lower the value. Purchases and multipliers are not routine.",
        ),
        Column(
            "estimated_regret",
            int,
            "No proof: by how much the best route known after the action is worse than the best known before it.",
        ),
        *_SHORTFALL,
        *_COSTS,
        _OVERRIDE_REASON,
    ),
    order=("episode", "turn"),
)

OPTIONS = Table(
    "options",
    "One row for each legal action at each turn. Within a turn, rows are ordered by level, x and y.",
    (
        _EPISODE,
        _TURN,
        *_ACTION,
        _COST,
        Column("lethal", bool, "The action would kill the hero."),
        Column("value", int, "The highest final HP known to be reachable after the action. Null if none is known."),
        Column("value_max", int, "A proven upper bound on the value. 0 where the action leaves no win."),
        Column("chosen", bool, "This is the action that was played."),
        Column("hp_short", int, "The least extra HP that would win after the action. Null for a lethal one."),
    ),
    order=("episode", "turn"),
)

LOSS_POINTS = Table(
    "loss_points",
    "One row for each decision that lost an episode.",
    (
        *_DECISION,
        _FLOOR,
        _FLOOR_HASH,
        _AGENT,
        Column("earlier_regret", int, "The value lost at earlier turns."),
        *_SHORTFALL,
        *_COSTS,
        _OVERRIDE_REASON,
    ),
    order=("episode",),
)

MISTAKES = Table(
    "mistakes",
    "One row for each decision with a regret above 0.",
    (
        *DECISIONS.columns,
        _FLOOR,
        _FLOOR_HASH,
        _AGENT,
        Column("cause", str, "lethal, wrong_purchase, too_early or needless. Null if the budget does not settle it."),
        Column("severity", str, "blunder if it loses, mistake if it costs a tenth of the value, or else inaccuracy."),
        Column("principle", str, "The strategy principle that it breaks, by its number in the thesis's Table 4.2."),
        Column("cost_on_best_line", int, "The HP that the target costs on the best line. Null if it is not taken."),
        Column("explanation", str, "The mistake in one or two sentences."),
    ),
    order=("episode", "turn"),
)

LINES = Table(
    "lines",
    "One row for each step of the two lines that start from the state before a mistake, pickups included.",
    (
        _EPISODE,
        _TURN.meaning("The turn of the mistake."),
        Column("line", str, "best, which is optimal, or played: the mistake and then the best that it left."),
        Column("step", int, "The number of the step, from 1."),
        *_ACTION,
        Column("hp_change", int, "By how much the step changes the hero's HP."),
        _HP_AFTER.meaning("The HP after the step. From step 2 of a played line, it includes the borrowed HP."),
    ),
    order=("episode", "turn", "line", "step"),
)

CALLS = Table(
    "calls",
    "One row for each call of a model, in the log's order.",
    (
        _EPISODE,
        _TURN.meaning("The turn that the model was asked for."),
        Column("seconds", float, "How long the call took. Null where the log does not say."),
        Column("truncated", bool, "The answer was cut off. Null where the log does not say."),
        Column("repaired", bool, "The engine made a move out of an unusable answer. Null where the log does not say."),
        Column("plan_steps", int, "The length of the plan in the answer, if the engine checked one."),
        Column("plan_legal", int, "How many of its decisions were legal, before any that was not."),
        Column("plan_valid", bool, "The whole plan could be played. Null if none was checked."),
        Column("plan_break", str, "Why the plan could not be played to its end."),
    ),
    order=("episode", "turn"),
)

ARRIVALS = Table(
    "arrivals",
    "One row for each level that an episode entered, on a floor or tower of several levels.",
    (
        _EPISODE,
        Column("level", int, "The level, from 0."),
        Column("level_name", str, "Its id in a tower."),
        _TURN.meaning("The turn after which the hero first stood on it. 0 is the start."),
        Column("hp", int, "The hero's HP on entering."),
        *(
            Column(c.name.removesuffix("_after"), int, c.description.replace("after the action", "on entering"))
            for c in _HERO_AFTER
        ),
    ),
    order=("episode", "level"),
)

PROBLEMS = Table(
    "problems",
    "One row for each input that was rejected or is suspect.",
    (
        Column("source", str, "The file or folder with the problem."),
        _EPISODE.meaning("The episode, if the problem concerns one."),
        _TURN.meaning("The turn, if the problem concerns one."),
        Column("code", str, "The kind of problem."),
        Column("message", str, "The problem in words."),
    ),
    order=("source", "episode", "turn", "code", "message"),
)

CONDITIONS = Table(
    "conditions",
    "One row for each run that a result file lists.",
    (
        Column("source", str, "The result file."),
        Column("run", int, "The number of the run in that file."),
        _CONDITION.meaning("The result file's label, unless the run's episode has a condition of its own."),
        _EPISODE.meaning("The id of the run's episode. Null if the run names no log."),
        Column("status", str, "judged, missing (its log was not found or not usable), crashed or no_log."),
        _FLOOR.meaning("The floor, as the result file names it."),
        _AGENT.meaning("The agent, as the result file names it."),
        Column("arm", str, "The arm of a study: the prompt that the run was given."),
        Column("error", str, "The error that the result file records for the run."),
        Column("scratch", bool, "The name of the result file, or of a folder above it, begins with an underscore."),
        _SETTINGS.meaning("The result file's config, as JSON."),
        _METADATA.meaning("The run's rep and split, and its episode's own metadata, as JSON."),
    ),
    order=("source", "run"),
)

CHANGES = Table(
    "changes",
    "One row for each result that differs from the previous run's.",
    (
        _FLOOR,
        _EPISODE.meaning("The episode. Null for a change to a floor."),
        _TURN.meaning("The turn. Null for a change to a floor or to a whole episode."),
        Column("field", str, "The column that changed; or floor, episode or turn if a whole row came or went."),
        Column("old", str, "The previous run's result, as text."),
        Column("new", str, "This run's result, as text."),
    ),
    order=("floor", "episode", "turn", "field"),
)

CONCLUSIONS = Table(
    "conclusions",
    "One row for each conclusion that moved since the previous run, the most important first.",
    (
        Column("kind", str, "significance, ranking, diverged, win_rate, optimum, commonest_loss or difficulty."),
        Column("subject", str, "The floor, player or comparison that it is about."),
        *CHANGES.pick("old", "new"),
        Column("text", str, "What moved, in one sentence."),
    ),
    order=(),
)

TABLES = {
    table.name: table
    for table in (
        FLOORS,
        ROUTES,
        ROUTE_MOVES,
        ROUTE_TRAPS,
        EPISODES,
        DECISIONS,
        OPTIONS,
        LOSS_POINTS,
        MISTAKES,
        LINES,
        CALLS,
        ARRIVALS,
        PROBLEMS,
        CONDITIONS,
        CHANGES,
        CONCLUSIONS,
    )
}
# The tables to which judging an episode adds rows, the largest first.
JUDGED = "options", "lines", "decisions", "mistakes", "calls", "arrivals", "episodes", "problems"
