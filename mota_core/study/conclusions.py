"""The conclusions that moved between two runs, each in a sentence, and the most important first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from mota_core.analysis.outputs import scan_table
from mota_core.analysis.schema import SCHEMAS
from mota_core.game.errors import InputError
from mota_core.game.pieces import Position
from mota_core.game.wording import counted, describe_bracket
from mota_core.study.changes import pair_floors
from mota_core.study.findings import p_value
from mota_core.study.statistics import LEVEL

_ALL = "all floors"
_TESTS = {
    "p_floors": "the test by floor",
    "p_floors_holm": "the test by floor with Holm's adjustment",
    "p_fisher": "Fisher's test",
    "p_fisher_holm": "Fisher's test with Holm's adjustment",
    "p_sign": "the sign test",
    "p_sign_holm": "the sign test with Holm's adjustment",
}
# Each kind, and whether it is about all floors together.
_BY_IMPORTANCE = (
    *(("significance", True), ("ranking", True), ("diverged", True), ("win_rate", True), ("optimum", False)),
    *(("commonest_loss", True), ("difficulty", True), ("significance", False), ("ranking", False)),
    *(("win_rate", False), ("commonest_loss", False), ("difficulty", False)),
)

Row = dict[str, Any]
Tally = dict[str, dict[str, tuple[int, int]]]  # wins and episodes, by floor and by player


class _Moved(NamedTuple):
    kind: str
    floor: str
    subject: str
    old: str
    new: str
    text: str
    size: float  # larger moves of one kind come first


class _Results:
    """One run's tables. A floor has the same name here in both runs, even if it was edited or renamed."""

    def __init__(self, folder: Path, names: Mapping[str, str], built: Mapping[str, pl.DataFrame]) -> None:
        self.folder, self.names, self._built = folder, names, built

    def study(self, name: str) -> pl.DataFrame:
        """An error-analysis table as that run published it. Empty if it has none."""
        path = self.folder / "tables" / f"{name}.parquet"
        try:
            return self._built[name] if name in self._built else pl.read_parquet(path.read_bytes())
        except FileNotFoundError:
            return pl.DataFrame()
        except pl.exceptions.PolarsError as error:
            raise InputError(f"{path}: not a readable Parquet file: {error}", "unreadable") from None

    def floor_of(self, row: Row) -> str:
        return self.names.get(row.get("floor_hash") or "") or row.get("floor") or _ALL


def find_conclusions(old: Path, new: Path, built: Mapping[str, pl.DataFrame] | None = None) -> pl.DataFrame:
    """The table `conclusions` for two outputs folders. `built` holds error-analysis tables that `new` is yet to get."""
    floors = pair_floors(*(scan_table(folder, "floors").collect() for folder in (old, new)))
    latest = {row["pair"]: row for table in floors for row in table.to_dicts()}
    shared = Counter(row["floor"] for row in latest.values())
    names = {
        pair: row["floor"] + f" #{row['floor_hash'][:6]}" * (shared[row["floor"]] > 1) for pair, row in latest.items()
    }
    old_names, new_names = ({key: names[pair] for key, pair in table["floor_hash", "pair"].rows()} for table in floors)
    runs = _Results(old, old_names, {}), _Results(new, new_names, built or {})
    moved = [found for find in (_comparisons, _wins, _divergences, _floors, _losses) for found in find(*runs)]
    moved.sort(key=lambda one: (_BY_IMPORTANCE.index((one.kind, one.floor == _ALL)), -one.size, one.subject))
    return pl.DataFrame(
        [(m.kind, m.subject, m.old, m.new, m.text) for m in moved], SCHEMAS["conclusions"], orient="row"
    )


def _on(floor: str) -> str:
    return "Over all floors" if floor == _ALL else f"On {floor}"


def _comparisons(old: _Results, new: _Results) -> Iterator[_Moved]:
    before, after = (
        {(run.floor_of(row), row["a"], row["b"], row.get("within")): row for row in run.study("comparisons").to_dicts()}
        for run in (old, new)
    )
    for key in before.keys() & after.keys():
        was, now, (floor, a, b, within) = before[key], after[key], key
        scope = "" if within is None else f" within {within}"
        subject, where = f"{a} against {b} on {floor}{scope}", _on(floor) + scope
        crossed = [t for t in _TESTS if None not in (was.get(t), now.get(t)) and (was[t] < LEVEL) != (now[t] < LEVEL)]
        for is_significant in {now[test] < LEVEL for test in crossed}:
            tests = [test for test in crossed if (now[test] < LEVEL) == is_significant]
            tests = [test for test in tests if not test.endswith("_holm") or test.removesuffix("_holm") not in tests]
            moves = "; ".join(f"{p_value(was[t])} → {p_value(now[t])} by {_TESTS[t]}" for t in tests)
            verdict = "is now significant" if is_significant else "is no longer significant"
            text = f"{where}, the difference between {a} and {b} {verdict} at {LEVEL}: p = {moves}."
            if now.get("p_floors") is not None and not tests[0].startswith("p_floors"):
                text += f" That is for these floors only; by floor, p = {p_value(now['p_floors'])}."
            yield _Moved("significance", floor, subject, p_value(was[tests[0]]), p_value(now[tests[0]]), text, 2)
        if (was["difference"] or 0) * (now["difference"] or 0) < 0:
            first, second = (f"{row['difference']:+.2f}" for row in (was, now))
            ahead, behind = (a, b) if now["difference"] > 0 else (b, a)
            text = f"{where}, {ahead} now wins more often than {behind}: the difference was {first}, and is {second}."
            yield _Moved(
                "significance", floor, subject, first, second, text, abs(now["difference"] - was["difference"])
            )


def _tally(run: _Results, keys: list[str]) -> Tally:
    tally: Tally = defaultdict(dict)
    for row in run.study("summary").to_dicts():
        player, *labels = [str(row[key]) for key in keys if row[key] is not None] or ["all agents"]
        player += f" ({', '.join(labels)})" * bool(labels)
        for floor in {run.floor_of(row), _ALL} if row["episodes"] else ():
            wins, episodes = tally[floor].get(player, (0, 0))
            tally[floor][player] = wins + row["wins"], episodes + row["episodes"]
    return tally


def _ranking(tally: Tally, floors: list[str], players: set[str]) -> str:
    """By the mean of the win rates on these floors, so that it does not matter who played which floor more often."""
    rates = sorted((-sum(Fraction(*tally[floor][player]) for floor in floors), player) for player in players)
    return " > ".join(" = ".join(player for _, player in tied) for _, tied in groupby(rates, lambda rate: rate[0]))


def _wins(old: _Results, new: _Results) -> Iterator[_Moved]:
    """A player is a group of the summary without its floor, in the keys by which both runs grouped."""
    earlier, later = (run.study("summary").columns for run in (old, new))
    groups = later[: later.index("episodes")] if later else []
    keys = [key for key in groups if key in earlier and key not in ("floor", "floor_hash")]
    before, after = _tally(old, keys), _tally(new, keys)
    in_both = {floor: before[floor].keys() & after[floor].keys() for floor in before.keys() & after.keys()}
    for floor, players in in_both.items():
        if floor != _ALL and len(before) == len(after) == 2:
            continue  # a single floor is all floors
        for player in players:
            if (was := before[floor][player]) != (now := after[floor][player]):
                first, second = ("{}/{}".format(*counts) for counts in (was, now))
                text = f"{_on(floor)}, {player} now wins {now[0]} of {now[1]}; it was {was[0]} of {was[1]}."
                size = abs(now[0] / now[1] - was[0] / was[1])
                yield _Moved("win_rate", floor, f"{player} on {floor}", first, second, text, size)
        played_by_all = [other for other, its in in_both.items() if other != _ALL and its >= players]
        floors = played_by_all if floor == _ALL and len(in_both) > 1 else [floor]
        first, second = (_ranking(tally, floors, players) for tally in (before, after))
        if first != second:
            text = f"{_on(floor)}, the order by win rate is now {second}; it was {first}."
            yield _Moved("ranking", floor, floor, first, second, text, 0)


def _divergences(old: _Results, new: _Results) -> Iterator[_Moved]:
    statuses = [
        dict(scan_table(run.folder, "episodes").select("episode", "status").collect().rows()) for run in (old, new)
    ]
    before, after = ({episode for episode, status in run.items() if status == "diverged"} for run in statuses)
    if before != after:
        how_many = f"{len(after)} of {counted(len(statuses[1]), 'episode')}"
        text = f"{how_many} no longer replay as they were logged; it was {len(before)} of {len(statuses[0])}."
        if len(before) == len(after):
            text = f"{text[:-1]}, but {len(after - before)} of them are others."
        yield _Moved("diverged", _ALL, _ALL, str(len(before)), str(len(after)), text, 0)


def _floors(old: _Results, new: _Results) -> Iterator[_Moved]:
    # The old map of an edited floor lives on in its logs, and must not stand in for the floor of that name.
    before, after = (
        {run.floor_of(row): row for row in run.study("floors").to_dicts() if row["floor_hash"] in run.names}
        for run in (old, new)
    )
    in_both = sorted(before.keys() & after.keys())
    for floor in in_both:
        was, now = before[floor], after[floor]
        first, second = (describe_bracket(row["optimum"], row["upper_bound"], "no win") for row in (was, now))
        if first != second:
            optima = was["optimum"] or 0, now["optimum"] or 0
            text = f"The optimum of {floor} is now {second}; it was {first}."
            yield _Moved("optimum", floor, floor, first, second, text, 1 - min(optima) / max(*optima, 1))
    for stakes in "critical", "forced":
        known = [floor for floor in in_both if None not in (before[floor][stakes], after[floor][stakes])]
        for floor, floors in [*[(_ALL, known)] * (len(known) > 1), *((floor, [floor]) for floor in known)]:
            old_sums, new_sums = (
                [sum(run[f][name] for f in floors) for name in (stakes, "steps")] for run in (before, after)
            )
            if size := abs(new_sums[0] / new_sums[1] - old_sums[0] / old_sums[1]):
                first, second = (f"{part} of {steps} ({part / steps:.0%})" for part, steps in (old_sums, new_sums))
                text = f"{_on(floor)}, {second} steps of optimal play are now {stakes}; it was {first}."
                yield _Moved("difficulty", floor, f"{stakes} steps on {floor}", first, second, text, size)


def _losses_by_floor(run: _Results) -> dict[str, Counter[str]]:
    losses = defaultdict[str, Counter[str]](Counter)
    columns = "floor_hash", "target", "choice", "level", "x", "y"
    for row in scan_table(run.folder, "loss_points").group_by(columns).len().collect().to_dicts():
        target = row["target"] + f" ({row['choice']})" * bool(row["choice"])
        move, floor = f"{target} at {Position(row['level'], row['x'], row['y'])}", run.floor_of(row)
        losses[floor][move] += row["len"]
        losses[_ALL][f"{move} on {floor}"] += row["len"]
    return losses


def _losses(old: _Results, new: _Results) -> Iterator[_Moved]:
    before, after = _losses_by_floor(old), _losses_by_floor(new)
    for floor in (
        before.keys() & after.keys() if max(len(before), len(after)) > 2 else before.keys() & {_ALL} & after.keys()
    ):
        was, now = (
            sorted(move for move, games in run[floor].items() if games == max(run[floor].values()))
            for run in (before, after)
        )
        if set(was).isdisjoint(now):  # one that still shares the lead has not lost it
            first, second = (
                f"{was[0]} ({counted(before[floor][was[0]], 'game')})",
                counted(after[floor][now[0]], "game"),
            )
            text = f"{_on(floor)}, the commonest loss is now {now[0]} ({second}); it was {first}."
            yield _Moved("commonest_loss", floor, floor, was[0], now[0], text, after[floor][now[0]])


def summarise_conclusions(conclusions: pl.DataFrame, most: int) -> list[str]:
    """For the terminal."""
    if conclusions.is_empty():
        return []
    more = [f"... and {len(conclusions) - most} more"] * (len(conclusions) > most)
    return [
        f"{counted(len(conclusions), 'conclusion')} moved:",
        *(f"  {t}" for t in [*conclusions["text"][:most], *more]),
    ]
