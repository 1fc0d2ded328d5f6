"""Pairs the episodes of two sides, and finds the move at which their play first parts."""

import logging
import re
from dataclasses import dataclass
from functools import lru_cache

import polars as pl
from polars import col

from mota_core.game.errors import InputError
from mota_core.game.wording import counted
from mota_core.study.corpus import Corpus
from mota_core.study.registry import ACTION, PARTING_MOVE

FLOOR = ["floor", "floor_hash"]
ROW = [*FLOOR, "a", "b"]  # what identifies a row of `comparisons`
MAX_VALUES = 30  # the rows grow with the square of this
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][+-]?\d+)?")
_NAMED = 5  # how many episodes a message names
_log = logging.getLogger(__name__)
_PAIR = [*ROW, "episode_a", "episode_b"]


@dataclass(frozen=True)
class Pairing:
    """`episodes` has each episode once for each of its values, which is null if it has none.

    `rows` has the columns `ROW`. `pairs` has `a`, `b`, and each of the two episodes'
    columns with the suffix `_a` or `_b`. Interrupted episodes are in no pair.
    """

    episodes: pl.DataFrame
    rows: pl.DataFrame
    pairs: pl.DataFrame


@lru_cache(maxsize=1)  # three tables start from it
def pair_episodes(corpus: Corpus) -> Pairing:
    """Like `find_pairs`, and says what is left out."""
    pairing = find_pairs(corpus)
    if corpus.compare:
        _report_left_out(pairing, corpus.labels.column_name(corpus.compare))
    return pairing


def find_pairs(corpus: Corpus) -> Pairing:
    """Raises `InputError` for an unknown key, for too many values, and for an episode with two possible partners."""
    compare = corpus.compare and corpus.labels.column_name(corpus.compare)
    # Partners differ in the compared key, so they cannot also agree in it.
    keys = [key for key in map(corpus.labels.column_name, corpus.pair_by) if key != compare] if compare else []
    if "floor" in keys and "floor_hash" not in {*keys, compare}:
        keys.append("floor_hash")
    pair_keys = {f"key_{index}": key for index, key in enumerate(keys)}
    labelled = compared_episodes(corpus, compare, pair_keys)
    episodes = labelled.drop(pair_keys).unique(["episode", "value"]).sort("episode", "value")
    values = sorted(episodes["value"].drop_nulls().unique(), key=_numbers_first)
    if len(values) > MAX_VALUES:
        raise InputError(
            f"compare: {compare} has {len(values)} values, and at most {MAX_VALUES} can be compared. "
            "Choose another key, or run on fewer episodes"
        )
    couples = [(a, b) for index, a in enumerate(values) for b in values[index + 1 :]]
    compared = pl.DataFrame(couples, schema={"a": pl.String, "b": pl.String}, orient="row")
    pairs = _pairs(labelled, compared, pair_keys, compare)
    return Pairing(episodes, _rows(episodes, compared, per_floor=compare not in FLOOR), pairs)


def per_floor_and_overall(frame: pl.LazyFrame) -> pl.LazyFrame:
    """Every row twice: as it is, and without a floor. Grouping by `FLOOR` then also gives the totals."""
    return pl.concat([frame, frame.with_columns(pl.lit(None, pl.String).alias(name) for name in FLOOR)])


def for_side(frame: pl.LazyFrame, side: str, *keys: str) -> pl.LazyFrame:
    """Name the column `value` after the side, and add the side to the names of all others but `keys`."""
    return frame.select(*keys, col("value").alias(side), pl.exclude("value", *keys).name.suffix(f"_{side}"))


def compared_episodes(corpus: Corpus, compare: str | None, pair_keys: dict[str, str]) -> pl.DataFrame:
    """The user's keys get names of ours, so that they cannot clash with any other column."""
    if not compare:
        episodes, value = corpus.episodes.clear(), pl.lit(None)
    else:
        episodes, value = corpus.labelled([compare, *pair_keys.values()]), col(compare)
    if compare == "floor":
        marked = pl.format("{} #{}", "floor", col("floor_hash").str.head(6))
        value = pl.when(col("floor_hash").n_unique().over("floor") > 1).then(marked).otherwise("floor")
    return episodes.select(
        "episode",
        *FLOOR,
        "hp_ratio",
        "interrupted",
        won=col("outcome") == "won",
        value=value.cast(pl.String),
        **{ours: col(key) for ours, key in pair_keys.items()},
    ).unique()


def _numbers_first(value: str) -> tuple[bool, float, str]:
    is_number = _NUMBER.fullmatch(value)
    return not is_number, float(value) if is_number else 0, value


def _rows(episodes: pl.DataFrame, compared: pl.DataFrame, per_floor: bool) -> pl.DataFrame:
    """A floor has a row for two values if it was played with either."""
    played = per_floor_and_overall(episodes.lazy().select(*FLOOR, "value")).unique().collect()
    played = played if per_floor else played.filter(col("floor_hash").is_null())
    rows = pl.concat(compared.join(played, left_on=side, right_on="value") for side in "ab")
    return rows.unique().select(ROW)


def _pairs(labelled: pl.DataFrame, compared: pl.DataFrame, keys: dict[str, str], compare: str | None) -> pl.DataFrame:
    candidates = labelled.filter(~col("interrupted")).drop_nulls(["value", *keys])
    if not keys:
        candidates, keys = candidates.clear().with_columns(no_key=pl.lit(0)), {"no_key": ""}
    candidates = candidates.filter(col("value").n_unique().over(list(keys)) > 1)
    _refuse_ambiguous(candidates, keys, compare)
    a, b = (for_side(candidates.lazy(), side, *keys) for side in "ab")
    pairs = compared.lazy().join(a, on="a").join(b, on=["b", *keys]).drop(keys).unique()
    # Two result files can list one episode.
    return pairs.filter(col("episode_a") != col("episode_b")).collect()


def _refuse_ambiguous(candidates: pl.DataFrame, keys: dict[str, str], compare: str | None) -> None:
    groups = candidates.group_by(*keys, "value").agg(col("episode").sort())
    ambiguous = groups.filter(col("episode").list.len() > 1).sort(*keys, "value")
    if ambiguous.is_empty():
        return
    first = ambiguous.row(0, named=True)
    shared = ", ".join(f"{key}={first[ours]}" for ours, key in keys.items() if key != "floor_hash")
    others = first["episode"][_NAMED:]
    named = ", ".join(first["episode"][:_NAMED]) + (f" and {len(others)} more" if others else "")
    raise InputError(
        f"pair_by: the pairing is ambiguous in {counted(len(ambiguous), 'place')}. {len(first['episode'])} episodes "
        f"with {compare}={first['value']} have the pair key {shared}: {named}. Add a key that tells them apart "
        "to pair_by (--pair-by), give each its own rep, or compare without pairs by leaving pair_by empty"
    )


def _report_left_out(pairing: Pairing, compare: str) -> None:
    counting, values = pairing.episodes.filter(~col("interrupted")), pairing.episodes["value"].drop_nulls().unique()
    if no_value := counting["value"].null_count():
        _log.warning("compare: left out %s without a value for %s", counted(no_value, "episode"), compare)
    if len(values) < 2:
        _log.warning("compare: %s has %s, so there is nothing to compare", compare, counted(len(values), "value"))
        return
    paired = {*pairing.pairs["episode_a"], *pairing.pairs["episode_b"]}
    if alone := set(counting.drop_nulls("value")["episode"]) - paired:
        _log.warning(
            "compare: %s found no partner, which only the paired statistics need", counted(len(alone), "episode")
        )


def partings(corpus: Corpus) -> pl.LazyFrame:
    pairing = pair_episodes(corpus)
    pairs = pairing.pairs.lazy().filter(col("floor_hash_a") == col("floor_hash_b"))
    pairs = pairs.with_columns(floor="floor_a", floor_hash="floor_hash_a").select(_PAIR)
    moves = _moves(corpus, pairing.episodes.lazy().select("episode", "won").unique())
    a, b = (
        pairs.join(moves.select("move", pl.exclude("move").name.suffix(f"_{side}")), on=f"episode_{side}")
        for side in "ab"
    )
    side_by_side = a.join(b, on=[*_PAIR, "move"], how="full", coalesce=True)
    shown = [f"{name}_{side}" for side in "ab" for name in PARTING_MOVE]
    first = side_by_side.filter(_differ()).group_by(_PAIR).agg(col(shown).sort_by("move").first(), parted=True)
    return pairs.join(first, on=_PAIR, how="left").with_columns(col("parted").fill_null(False))


def _moves(corpus: Corpus, episodes: pl.LazyFrame) -> pl.LazyFrame:
    """Each episode's numbered moves. Routine ones are skipped unless they win, since the other side may not win."""
    turns = corpus.scan("decisions").select("episode", "routine", *PARTING_MOVE).join(episodes, on="episode")
    moves = turns.filter(~col("routine") | (col("won") & (col("turn") == col("turn").max().over("episode"))))
    return moves.with_columns(move=col("turn").rank("ordinal").over("episode"))


def _differ() -> pl.Expr:
    """The same action is a parting too if a pickup that only one side has made changes its cost or its value."""
    place = [name for name in ACTION if name != "target"]
    other_action = pl.any_horizontal(col(f"{name}_a").ne_missing(col(f"{name}_b")) for name in [*place, "cost"])
    both_win_for_free = (col("routine_a") & col("routine_b")).fill_null(False)
    other_value = (col("value_after_max_a") < col("value_after_b")) | (col("value_after_max_b") < col("value_after_a"))
    return (other_action & ~both_win_for_free) | other_value.fill_null(False)
