"""Decides which episodes the two sides of a comparison hold, pairs them, and finds where a pair's play parts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import polars as pl
from polars import col

from mota_core.game.episode import Stop
from mota_core.game.errors import InputError
from mota_core.game.wording import counted
from mota_core.study.corpus import IS_LOST, PLAY, Corpus
from mota_core.study.registry import ACTION, PARTING_MOVE

FLOOR = ["floor", "floor_hash"]
COUPLE = ["a", "b", "within"]
MAX_VALUES = 30  # the rows grow with the square of this
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][+-]?\d+)?")
_NAMED = 5  # how many episodes or values a message names
_PAIR = [*FLOOR, "a", "b", "episode_a", "episode_b"]


@dataclass(frozen=True)
class Pairing:
    """A stratum is a floor with one value for each other key of `group_by`.

    Attributes:
        episodes: Those that pass the filter, once for each `value` and `stratum`. The value is null if there is none.
        members: Those with a value, once for each `COUPLE` that it is in. `is_a` is their side there, and `shared`
            says that both sides played their stratum.
        pairs: `a`, `b`, `stratum`, and each of the two episodes' columns with the suffix `_a` or `_b`.
        confounded: The keys that change with the compared one, so that they cannot be held fixed.
        notes: What was left out, in sentences.
    """

    episodes: pl.DataFrame
    members: pl.DataFrame
    pairs: pl.DataFrame
    confounded: list[str]
    notes: list[str]


@lru_cache(maxsize=1)  # several tables start from it
def pair_episodes(corpus: Corpus) -> Pairing:
    """Raises `InputError` for an unknown key or value, too many values, and an episode with two possible partners."""
    settings, name_of = corpus.settings, corpus.labels.column_name
    compare, within = (key and name_of(key) for key in (settings.compare, settings.within))
    if within and within in (compare, *FLOOR):
        raise InputError(f"within: choose another key than {within}; each floor has rows of its own anyway")
    others = [key for key in corpus.group_keys if key not in (compare, within, *FLOOR)]
    # Partners differ in the compared key, so they cannot also agree in it.
    pair_by = [key for key in map(name_of, settings.pair_by) if key != compare] if compare else []
    labelled, filtered_out = _labelled(corpus, compare, within, [*others, *pair_by])
    values = sorted(labelled["value"].drop_nulls().unique(), key=_numbers_first)
    couples = _couples(values, compare, settings.baseline)

    # A key each of whose values belongs to one side only is another name for the side, as a condition often is.
    with_value = labelled.drop_nulls("value")
    is_nested = [with_value.select((col("value").n_unique().over(_ours(key)) == 1).all()).item() for key in others]
    confounded = [key for key, nested in zip(others, is_nested, strict=True) if nested and len(values) > 1]
    held = [key for key in others if key not in confounded]
    labelled = labelled.with_columns(stratum=pl.struct(*FLOOR, "within", *map(_ours, held)).rank("dense"))
    episodes = labelled.select(pl.exclude("^key .*$")).unique().sort("episode", "value", "stratum")
    members, pairs = _members(episodes, couples), _pairs(labelled, couples, pair_by, compare)
    pairing = Pairing(episodes, members, pairs, confounded, [])
    if compare:
        pairing.notes.extend(_notes(pairing, compare, len(values), filtered_out, ["floor", *held], bool(pair_by)))
    return pairing


def _ours(key: str) -> str:
    """The user's keys get names of ours, so that they cannot clash with any other column."""
    return f"key {key}"


def _labelled(corpus: Corpus, compare: str | None, within: str | None, keys: list[str]) -> tuple[pl.DataFrame, int]:
    """The episodes that pass the filter, and how many do not."""
    if not compare:
        episodes = kept = corpus.episodes.clear()
    else:
        conditions = [_condition(corpus, text) for text in corpus.settings.where]
        episodes = corpus.labelled([compare, *filter(None, [within]), *keys, *(key for key, _, _ in conditions)])
        kept = _filtered(episodes, conditions)
    value = col(compare) if compare else pl.lit(None)
    if compare == "floor":
        marked = pl.format("{} #{}", "floor", col("floor_hash").str.head(6))
        value = pl.when(col("floor_hash").n_unique().over("floor") > 1).then(marked).otherwise("floor")
    rows = kept.select(
        "episode",
        *(pl.lit(None, pl.String).alias(name) if compare in FLOOR else name for name in FLOOR),
        "hp_ratio",
        "interrupted",
        cut_off=col("ended_by").eq_missing(Stop.CUT_OFF.value),
        won=col("outcome").eq_missing("won"),
        lost=IS_LOST,
        play=PLAY,
        value=value.cast(pl.String),
        within=(col(within) if within else pl.lit(None)).cast(pl.String),
        **{_ours(key): col(key) for key in keys},
    )
    return rows.unique(), episodes["episode"].n_unique() - kept["episode"].n_unique()


def _condition(corpus: Corpus, text: str) -> tuple[str, bool, str]:
    """The key, whether it must equal the value, and the value."""
    if not (found := re.fullmatch(r"\s*(.+?)\s*(!=|==?)\s*(.*?)\s*", text, re.DOTALL)):
        raise InputError(f"where: write KEY=VALUE or KEY!=VALUE, and not {text!r}")
    return corpus.labels.column_name(found[1]), found[2] != "!=", found[3]


def _filtered(episodes: pl.DataFrame, conditions: list[tuple[str, bool, str]]) -> pl.DataFrame:
    """Values that are asked for under one key are alternatives."""
    wanted: dict[tuple[str, bool], list[str]] = {}
    for key, is_equal, text in conditions:
        values = sorted(episodes[key].drop_nulls().cast(pl.String).unique(), key=_numbers_first)
        wanted.setdefault((key, is_equal), []).append(_value_meant(text, values, f"where: {key}"))
    tests = (col(key).cast(pl.String).is_in(some).fill_null(False) == equal for (key, equal), some in wanted.items())
    return episodes.filter(True, *tests)


def _value_meant(text: str, values: Sequence[str], what: str) -> str:
    """Numbers are equal however they are written. A value that no episode has is taken for a typing error."""
    for value in sorted(values, key=lambda value: value != text):
        are_numbers = _NUMBER.fullmatch(value) and _NUMBER.fullmatch(text)
        is_switch = value in ("true", "false")
        if value == text or (are_numbers and float(value) == float(text)) or (is_switch and value == text.lower()):
            return value
    raise InputError(f"{what} is {text!r} in no episode. Its values are {_some(list(map(repr, values))) or 'missing'}")


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if names[_NAMED:] else "")


def _numbers_first(value: str) -> tuple[bool, float, str]:
    is_number = _NUMBER.fullmatch(value)
    return not is_number, float(value) if is_number else 0, value


def _couples(values: list[str], compare: str | None, baseline: str | None) -> pl.DataFrame:
    if baseline is not None:
        base = _value_meant(baseline, values, f"baseline: {compare}")
        couples = [(value, base) for value in values if value != base]
    else:
        couples = [(a, b) for index, a in enumerate(values[: MAX_VALUES + 1]) for b in values[index + 1 :]]
    if len(couples) > MAX_VALUES * (MAX_VALUES - 1) // 2:
        raise InputError(
            f"compare: {compare} has {len(values)} values, and at most {MAX_VALUES} can be compared with each other. "
            "Choose another key, a baseline, or fewer episodes with where"
        )
    return pl.DataFrame(couples, schema={"a": pl.String, "b": pl.String}, orient="row")


def _members(episodes: pl.DataFrame, couples: pl.DataFrame) -> pl.DataFrame:
    sides = pl.concat(
        couples.join(episodes, left_on=side, right_on="value").with_columns(is_a=side == "a") for side in "ab"
    )
    scopes = pl.concat([sides.with_columns(within=pl.lit(None, pl.String)), sides.drop_nulls("within")])
    counts = ~col("interrupted")
    shared = ((col("is_a") & counts).any() & (~col("is_a") & counts).any()).over(*COUPLE, "stratum")
    # An episode that several result files list can be in several strata, and must not count twice on one side.
    in_order = scopes.with_columns(shared=shared).sort(~col("shared"), "stratum", "episode")
    return in_order.unique([*COUPLE, "is_a", "episode"], keep="first", maintain_order=True).with_columns(shared=shared)


def _pairs(labelled: pl.DataFrame, couples: pl.DataFrame, pair_by: list[str], compare: str | None) -> pl.DataFrame:
    keys = ["stratum", *dict.fromkeys(map(_ours, pair_by))]
    candidates = labelled.filter(~col("interrupted"), bool(pair_by)).drop_nulls(["value", *keys])
    # A run that crashed just as its game ended gives way to its retry.
    candidates = candidates.filter(col("cut_off") == col("cut_off").min().over("value", *keys))
    candidates = candidates.filter(col("value").n_unique().over(keys) > 1)
    candidates = candidates.select(*keys, "value", "episode", *FLOOR, "within", "won", "hp_ratio").unique()
    _refuse_ambiguous(candidates, keys, compare)
    a, b = (
        candidates.select(*keys, col("value").alias(side), pl.exclude("value", *keys).name.suffix(f"_{side}"))
        for side in "ab"
    )
    pairs = couples.join(a, on="a").join(b, on=["b", *keys]).drop(keys[1:])
    # Two result files can list one episode.
    pairs = pairs.filter(col("episode_a") != col("episode_b")).sort("stratum")
    return pairs.unique(["a", "b", "within_a", "episode_a", "episode_b"], keep="first", maintain_order=True)


def _refuse_ambiguous(candidates: pl.DataFrame, keys: list[str], compare: str | None) -> None:
    groups = candidates.group_by(*keys, "value").agg(col("episode").sort())
    ambiguous = groups.filter(col("episode").list.len() > 1).sort(*keys, "value")
    if ambiguous.is_empty():
        return
    first = ambiguous.row(0, named=True)
    shared = ", ".join(f"{key.removeprefix(_ours(''))}={first[key]}" for key in keys[1:])
    raise InputError(
        f"pair_by: the pairing is ambiguous in {counted(len(ambiguous), 'place')}. {len(first['episode'])} episodes "
        f"with {compare}={first['value']} have the pair key {shared}: {_some(first['episode'])}. Add a key that tells "
        "them apart to pair_by (--pair-by), give each its own rep, or compare without pairs by leaving pair_by empty"
    )


def _notes(
    pairing: Pairing, compare: str, values: int, filtered_out: int, held: list[str], pairs: bool
) -> Iterator[str]:
    if filtered_out:
        yield f"The filter left out {counted(filtered_out, 'episode')}."
    if no_value := pairing.episodes.filter(~col("interrupted"), col("value").is_null())["episode"].n_unique():
        yield f"Left out {counted(no_value, 'episode')} without a value for {compare}."
    if values < 2:
        yield f"{compare} has {counted(values, 'value')}, so there is nothing to compare."
        return
    if pairing.confounded:
        yield f"The sides also differ in {' and '.join(pairing.confounded)}, which may explain any difference."
    members = pairing.members.filter(~col("interrupted"), col("within").is_null())
    compared = set(members.filter("shared")["episode"])
    if unmatched := set(members["episode"]) - compared:
        yield f"Left out {counted(len(unmatched), 'episode')} with a {' and '.join(held)} that no other side played."
    apart = members.group_by("a", "b").agg(col("shared").any()).filter(~col("shared")).sort("a", "b")
    if couples := _some([f"{a} against {b}" for a, b, _ in apart.rows()]):
        yield f"These have no {' and '.join(held)} in common, and so no result: {couples}."
    if pairs and (alone := compared - {*pairing.pairs["episode_a"], *pairing.pairs["episode_b"]}):
        yield f"{counted(len(alone), 'episode')} found no partner, which only the paired statistics need."


def partings(corpus: Corpus) -> pl.LazyFrame:
    pairing = pair_episodes(corpus)
    pairs = pairing.pairs.lazy().filter(col("floor_hash_a") == col("floor_hash_b"))
    pairs = pairs.with_columns(floor="floor_a", floor_hash="floor_hash_a").select(_PAIR).unique()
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
