"""Compares two sides like for like: stratum by stratum within a floor, and then with each floor counting the same."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean, harmonic_mean
from typing import Any, NamedTuple

import polars as pl
from polars import col

from mota_core.analysis.schema import polars_schema
from mota_core.study import statistics
from mota_core.study.corpus import AGENTS_DECISION, Corpus, steady_mean
from mota_core.study.pairing import COUPLE, FLOOR, pair_episodes
from mota_core.study.registry import P_VALUES, STUDY_TABLES

Row = dict[str, Any]
_STRATUM = [*COUPLE, *FLOOR, "stratum"]


class _Stratum(NamedTuple):
    floor: tuple[str | None, str | None]
    number: int
    a: Row  # the side's totals
    b: Row


class _Weighted:
    """The mean of something on each side, over the strata in which both sides have it.

    The strata of a floor have Mantel-Haenszel weights, and each floor has the same weight.
    """

    def __init__(self, strata: Sequence[_Stratum], size: str) -> None:
        self._size, self.strata = size, [stratum for stratum in strata if stratum.a[size] and stratum.b[size]]
        shares = [s.a[size] * s.b[size] / (s.a[size] + s.b[size]) for s in self.strata]
        totals = defaultdict[object, float](float)
        for stratum, share in zip(self.strata, shares, strict=True):
            totals[stratum.floor] += share
        self.floors = len(totals)
        self._weighted = [(s, share / totals[s.floor]) for s, share in zip(self.strata, shares, strict=True)]

    def mean(self, side: str, total: str) -> float:
        terms = (weight * getattr(s, side)[total] / getattr(s, side)[self._size] for s, weight in self._weighted)
        return statistics.round_off(math.fsum(terms) / self.floors)

    def difference(self, total_a: str, total_b: str | None = None) -> float:
        return round(self.mean("a", total_a) - self.mean("b", total_b or total_a), 12)

    def by_floor(self, total: str) -> list[float]:
        found = defaultdict[object, float](float)
        for s, weight in self._weighted:
            found[s.floor] += weight * (s.a[total] / s.a[self._size] - s.b[total] / s.b[self._size])
        return list(found.values())

    def interval(self, total: str, size: str) -> tuple[float, float]:
        """Newcombe's, with the size at which one sample would vary as much as the weighted mean can."""
        size_a, size_b = (
            self.floors**2 / math.fsum(weight**2 / getattr(s, side)[size] for s, weight in self._weighted)
            for side in "ab"
        )
        return statistics.newcombe_interval(self.mean("a", total), size_a, self.mean("b", total), size_b)


def _rows(totals: pl.DataFrame) -> Iterator[tuple[Row, list[_Stratum]]]:
    """What names each row, and its strata. `totals` has a row for each stratum and side."""
    couples = defaultdict[tuple[object, ...], dict[int, _Stratum]](dict)
    for a, b, within, floor, floor_hash, number, is_a, *amounts in totals.sort("stratum").iter_rows():
        empty = _Stratum((floor, floor_hash), number, defaultdict(int), defaultdict(int))
        stratum = couples[a, b, within].setdefault(number, empty)
        (stratum.a if is_a else stratum.b).update(zip(totals.columns[len(_STRATUM) + 1 :], amounts, strict=True))
    for couple, strata in couples.items():
        by_floor = defaultdict[tuple[str | None, str | None], list[_Stratum]](list)
        for stratum in strata.values():
            by_floor[stratum.floor].append(stratum)
        for floor, some in (by_floor | {(None, None): list(strata.values())}).items():
            yield dict(zip([*COUPLE, *FLOOR], [*couple, *floor], strict=True)), some


def comparisons(corpus: Corpus) -> pl.LazyFrame:
    pairing, counts = pair_episodes(corpus), ~col("interrupted")
    totals = pairing.members.group_by(*_STRATUM, "is_a").agg(
        episodes=counts.sum(),
        wins=col("won").sum(),
        begun=pl.len(),
        most_wins=(col("won") | (col("interrupted") & ~col("lost"))).sum(),
        plays=col("play").filter(counts).unique(),
        distinct=col("play").filter(counts).n_unique(),
        ratios=col("hp_ratio").count(),
        ratio_sum=(steady_mean(col("hp_ratio").drop_nulls()) * col("hp_ratio").count()).fill_null(0),
    )
    pairs = pairing.pairs.rows_by_key(["a", "b", "stratum"], named=True)
    without_value = pairing.episodes.filter(counts, col("value").is_null())
    no_value = Counter(without_value.unique("episode")["floor_hash"])
    rows = []
    for row, strata in _rows(totals):
        if (wins := _Weighted(strata, "episodes")).floors:
            its_pairs = (pair for s in wins.strata for pair in pairs.get((row["a"], row["b"], s.number), ()))
            row |= _counts(strata, wins) | _tests(wins, corpus.settings.detect) | _hp_ratios(wins.strata)
            row |= _paired({(pair["episode_a"], pair["episode_b"]): pair for pair in its_pairs}, row)
            row["no_value"] = no_value[row["floor_hash"]] if row["floor_hash"] else no_value.total()
            rows.append(row | {"also_differ_in": ", ".join(pairing.confounded) or None})
    _adjust(rows)
    return pl.LazyFrame(rows, polars_schema(STUDY_TABLES["comparisons"].columns))


def _counts(strata: list[_Stratum], wins: _Weighted) -> Row:
    row: Row = {"floors": wins.floors, "strata": len(wins.strata)}
    for side in "ab":
        used = [getattr(stratum, side) for stratum in wins.strata]
        episodes = sum(totals["episodes"] for totals in used)
        counts = {
            "episodes": episodes,
            "wins": sum(totals["wins"] for totals in used),
            "win_rate": wins.mean(side, "wins"),
            "distinct": len({play for totals in used for play in totals["plays"]}),
            "interrupted": sum(totals["begun"] for totals in used) - episodes,
            "unmatched": sum(getattr(stratum, side)["episodes"] for stratum in strata) - episodes,
        }
        row |= {f"{name}_{side}": count for name, count in counts.items()}
    begun = _Weighted(wins.strata, "begun")
    return row | {
        "difference_min": begun.difference("wins", "most_wins"),
        "difference_max": begun.difference("most_wins", "wins"),
    }


def _tests(wins: _Weighted, detect: float) -> Row:
    tables = sorted((s.a["wins"], s.a["episodes"], s.b["wins"], s.b["episodes"]) for s in wins.strata)
    row: Row = {
        "difference": wins.difference("wins"),
        "p_fisher": statistics.conditional_test(*tables),
        "detect": detect,
    }
    if wins.floors == 1:
        ends = wins.interval("wins", "episodes")
        needed = statistics.games_needed((wins.mean("a", "wins") + wins.mean("b", "wins")) / 2, detect)
        row["more_games"] = max(0, needed - min(sum(table[1] for table in tables), sum(table[3] for table in tables)))
    else:
        differences = wins.by_floor("wins")
        row["p_floors"] = statistics.sign_flip_test(differences)
        ends = statistics.floors_interval(differences, row["p_floors"], wins.interval("wins", "distinct"))
        plays = (
            harmonic_mean([side["distinct"] for s in wins.strata for side in (s.a, s.b)]) * len(tables) / wins.floors
        )
        row["more_floors"] = max(0, statistics.floors_needed(differences, plays, detect) - wins.floors)
    return row | {"difference_low": statistics.round_off(ends[0]), "difference_high": statistics.round_off(ends[1])}


def _hp_ratios(strata: list[_Stratum]) -> Row:
    if not (ratios := _Weighted(strata, "ratios")).floors:
        return {}
    means = {f"mean_hp_ratio_{side}": ratios.mean(side, "ratio_sum") for side in "ab"}
    return means | {"hp_ratio_difference": ratios.difference("ratio_sum"), "hp_ratio_floors": ratios.floors}


def _paired(pairs: dict[tuple[str, str], Row], row: Row) -> Row:
    signs = [pair["won_a"] - pair["won_b"] for pair in pairs.values()]
    gaps = defaultdict[str, list[float]](list)
    for pair in pairs.values():
        if None not in (pair["hp_ratio_a"], pair["hp_ratio_b"]):
            gaps[pair["floor_hash_a"]].append(pair["hp_ratio_a"] - pair["hp_ratio_b"])
    return {
        "pairs": len(pairs),
        "only_a": signs.count(1),
        "only_b": signs.count(-1),
        "p_sign": statistics.sign_flip_test(signs) if pairs else None,
        "unpaired_a": max(0, row["episodes_a"] - len({a for a, _ in pairs})),
        "unpaired_b": max(0, row["episodes_b"] - len({b for _, b in pairs})),
        "hp_ratio_pairs": sum(map(len, gaps.values())),
        "paired_hp_ratio_difference": fmean(map(fmean, gaps.values())) if gaps else None,
    }


def _adjust(rows: list[Row]) -> None:
    """Rows over all floors, and rows over all values of `within`, reuse the others' episodes. So they are apart."""
    families = defaultdict[tuple[bool, bool], list[Row]](list)
    for row in rows:
        families[row["floor_hash"] is None, row["within"] is None].append(row)
    for family in families.values():
        for test in P_VALUES:
            for row, adjusted in zip(family, statistics.holm([row.get(test) for row in family]), strict=True):
                row[f"{test}_holm"] = adjusted


def mistake_differences(corpus: Corpus) -> pl.LazyFrame:
    """Errors and decisions are those that `summary` counts. A kind has a row if either side made such an error."""
    members = pair_episodes(corpus).members.lazy().filter("shared").select("episode", *_STRATUM, "is_a")

    def count(table: str, name: str, *kind: str) -> pl.DataFrame:
        turns = corpus.scan(table).filter(AGENTS_DECISION).group_by("episode", *kind).len(name)
        return turns.join(members, on="episode").group_by(*_STRATUM, "is_a", *kind).agg(col(name).sum()).collect()

    totals, errors = count("decisions", "decisions"), count("mistakes", "errors", "cause", "principle")
    kinds = errors.select("cause", "principle").unique().rows()
    for number, (cause, principle) in enumerate(kinds):
        of_kind = errors.filter(col("cause").eq_missing(cause), col("principle").eq_missing(principle))
        of_kind = of_kind.select(*_STRATUM, "is_a", col("errors").alias(str(number)))
        totals = totals.join(of_kind, on=[*_STRATUM, "is_a"], how="left", nulls_equal=True)
    rows = []
    for row, strata in _rows(totals.with_columns(col(r"^\d+$").fill_null(0))):
        rates = _Weighted(strata, "decisions")
        for number, (cause, principle) in enumerate(kinds):
            counts = {
                f"{name}_{side}": sum(getattr(stratum, side)[total] for stratum in rates.strata)
                for side in "ab"
                for name, total in (("decisions", "decisions"), ("errors", str(number)))
            }
            if counts["errors_a"] or counts["errors_b"]:
                means = {f"error_rate_{side}": rates.mean(side, str(number)) for side in "ab"}
                kind = {"cause": cause, "principle": principle, "difference": rates.difference(str(number))}
                rows.append(row | kind | counts | means)
    return pl.LazyFrame(rows, polars_schema(STUDY_TABLES["mistake_differences"].columns))
