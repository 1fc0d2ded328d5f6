"""Where several rule sets fit an episode, its rows keep only what holds under all of them."""

from collections.abc import Iterable, Sequence

import polars as pl
from polars import col

from mota_core.analysis.schema import Judgement
from mota_core.game.episode import Stop

_TURN = ["episode", "turn"]
_BEST = ["best_level", "best_x", "best_y", "best_choice", "best_target"]
_LOST_IN_ALL = "it is lost under each rule set that fits, for different reasons"
_COSTLY_IN_ALL = "The move gives up the same under each rule set that fits, for different reasons."


def _same(*names: str) -> Iterable[pl.Expr]:
    return (pl.when(col(name).n_unique() == 1).then(col(name).first()).alias(name) for name in names)


def _least(*names: str) -> Iterable[pl.Expr]:
    """Null stands for no known win, which is less than any."""
    return (col(name).sort(nulls_last=False).first() for name in names)


def _same_or(name: str, otherwise: str) -> pl.Expr:
    return pl.when(col(name).n_unique() == 1).then(col(name).first()).otherwise(pl.lit(otherwise)).alias(name)


def _merged(frames: Sequence[pl.DataFrame], keys: list[str], *columns: pl.Expr) -> pl.DataFrame:
    """The first frame, with these columns worked out from the rows of all frames that share their keys."""
    found = pl.concat(frames).group_by(keys).agg(columns)
    kept = frames[0].drop(set(found.columns) - set(keys))
    return kept.join(found, keys, how="left", nulls_equal=True, maintain_order="left").select(frames[0].columns)


def _decisions(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    best_agrees = pl.struct(_BEST).n_unique() == 1
    merged = _merged(
        frames,
        _TURN,
        *_least("value_before", "value_after", "own_value"),
        col("value_before_max", "value_after_max", "own_value_max").max(),
        *_same("regret", "estimated_regret", "is_loss_point", "n_losing", "critical", "forced"),
        *_same("hp_short_before", "hp_short_after", "short_of"),
        *(pl.when(best_agrees).then(column) for column in _least(*_BEST, "best_value")),
        col("routine").all(),
        col("reasoning").drop_nulls().first(),
    ).with_columns(exact=col("value_after").fill_null(0) == col("value_after_max"))
    return merged.with_columns(regret=pl.when("exact", col("value_before") == col("value_before_max")).then("regret"))


def _episodes(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    is_lost = col("first_lost_turn").is_not_null().all()
    return _merged(
        frames,
        ["episode"],
        *_least("last_winnable_turn"),
        pl.when(is_lost).then(col("first_lost_turn").max()),
        pl.when(is_lost).then(_same_or("loss_reason", _LOST_IN_ALL)),
        *_same("loss_turn", "regret", "hp_ratio", "goal_score", "hp_short_at_loss", "hp_short_at_end"),
        _same_or("outcome", "unfinished"),
        col("ended_by").sort_by(col("ended_by") != Stop.CUT_OFF.value, maintain_order=True).first(),
        pl.when(pl.len() > 1).then(col("rules").slice(1).sort().str.join("; ")).alias("other_rules"),
    )


def agreed(judgements: Sequence[Judgement]) -> Judgement:
    """The first judgement has every episode. Each of the others has some of them, judged under other rules."""
    episodes, decisions, options, mistakes, *_ = zip(*judgements, strict=True)
    own, turns = judgements[0], _decisions(decisions)
    causes = *_same("cause", "principle", "cost_on_best_line"), _same_or("explanation", _COSTLY_IN_ALL)
    about = _merged(mistakes, _TURN, *causes).drop(set(turns.columns) - set(_TURN))
    kept = turns.filter(col("regret") > 0).join(about, _TURN, maintain_order="left").select(own.mistakes.columns)
    action = [*_TURN, "kind", "level", "x", "y", "choice"]
    return own._replace(
        episodes=_episodes(episodes),
        decisions=turns,
        options=_merged(options, action, *_least("value"), col("value_max").max(), *_same("hp_short")),
        mistakes=kept,
        lines=own.lines.join(kept, _TURN, how="semi", maintain_order="left"),
    )
