"""Turns what acts assume about flags and things into the nodes that they need, and the nodes that bar them.

That works for a fact that is switched at most once each way, which is how towers tell their stories.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from mota_core.formats.mota_js.acts import Act
from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.outcome import Effects
from mota_core.formats.mota_js.survey import Survey
from mota_core.game.errors import InputError
from mota_core.game.pieces import Kind, Position

MAX_VARIANTS = 64
_FLYING = "item:fly"


class Alternative(NamedTuple):
    """One way to meet a condition: all the acts in `needs` have happened, and none in `bars`. Both hold indices."""

    needs: frozenset[int] = frozenset()
    bars: frozenset[int] = frozenset()


def live_acts(survey: Survey, at_start: set[str]) -> list[Act]:
    """Drop the facts that nothing reads, and the acts that do nothing or can never happen, until none is left."""
    acts, ignored = survey.acts, set(survey.rules.ignored_facts)
    while True:
        read = {fact for act in acts for fact in act.outcome.assumes} - ignored
        read |= set() if survey.rules.always_a_way_back else {_FLYING}
        for act in acts:
            act.effects.facts = {fact: value for fact, value in act.effects.facts.items() if fact in read}
            if survey.rules.no_upgrades or act.effects.wins:
                act.effects.enemies = {}
        possible = {(fact, value) for act in acts for fact, value in act.effects.facts.items()}
        kept = [
            act
            for act in acts
            if act.effects != Effects()
            and all(
                v == (f in at_start) or not possible.isdisjoint({(f, v), (f, None)})
                for f, v in act.outcome.assumes.items()
            )
        ]
        if len(kept) == len(acts):
            return acts
        acts = kept


class Prerequisites:
    def __init__(self, acts: list[Act], at_start: set[str]) -> None:
        self._acts, self._at_start = acts, at_start
        self._changers = defaultdict[Position, list[int]](list)  # the acts that hide, show or replace each tile
        for index, act in enumerate(acts):
            for at in {*act.effects.hides, *act.effects.shows, *act.effects.places}:
                self._changers[at].append(index)

    def _setters(self, fact: str, value: bool | None) -> frozenset[int]:
        return frozenset(i for i, act in enumerate(self._acts) if act.effects.facts.get(fact, "") is value)

    def _ways_to(self, fact: str, wanted: bool) -> list[Alternative]:
        initial = fact in self._at_start
        away, back = self._setters(fact, not initial), self._setters(fact, initial)
        undone_in_turn = all(
            self._acts[index].outcome.assumes.get(fact) is not initial and fact in self._acts[index].outcome.assumes
            for index in back
        )
        switchers = [self._acts[index] for index in away]
        switched_once = len({act.at for act in switchers}) <= 1 and all(act.leaves for act in switchers)
        if self._setters(fact, None) or (back and not (switched_once and undone_in_turn)):
            raise unsupported(f"{fact} is counted, or switched more than once each way, which is not supported")
        if wanted == initial:
            return [Alternative(bars=away), *(Alternative(frozenset({index})) for index in sorted(back))]
        return self._first_of(away, back)

    @staticmethod
    def _first_of(indices: frozenset[int], bars: frozenset[int] = frozenset()) -> list[Alternative]:
        """The ways in which at least one of these acts has happened. No two of the ways can hold at once."""
        return [
            Alternative(frozenset({index}), bars | {other for other in indices if other < index})
            for index in sorted(indices)
        ]

    def ways(self, index: int) -> Iterator[Alternative]:
        act, acts = self._acts[index], self._acts
        if not act.effects.facts.get(_FLYING, True) and not act.effects.wins:
            raise unsupported("an event that takes the flying item away is not supported")
        choices = [self._ways_to(fact, wanted) for fact, wanted in act.outcome.assumes.items()]
        changers = [(i, acts[i]) for i in self._changers[act.at] if not act.is_gate]
        if act.is_latent:
            bring = (i for i, other in changers if act.at in other.effects.shows or other.effects.places.get(act.at))
            choices.append(self._first_of(frozenset(bring)))
        removers = {
            i
            for i, other in changers
            if act.at in other.effects.hides or (act.at in other.effects.places and not act.is_latent)
        }
        if act.is_latent and any(acts[i].at != act.at for i in removers):
            raise unsupported("a thing that one event brings and another takes away is not supported")
        if not act.is_latent and removers and any(act.at in other.effects.shows for _, other in changers):
            raise unsupported("a thing that can vanish and be shown again is not supported")
        for count, parts in enumerate(product(*choices)):
            if count == MAX_VARIANTS:
                raise InputError(f"its conditions can be met in more than {MAX_VARIANTS} ways", "too_large")
            needs, bars = (
                frozenset().union(*sets) for sets in zip(Alternative(bars=frozenset(removers)), *parts, strict=True)
            )
            if not needs & bars and index not in needs:
                yield Alternative(needs, bars)

    def ways_to_fly(self) -> list[Alternative]:
        """The ways in which the hero can hold the flying item. There are none if the hero never gets it."""
        return [Alternative()] if _FLYING in self._at_start else self._first_of(self._setters(_FLYING, True))

    def is_ever_undone(self, fact: str) -> bool:
        return bool(self._setters(fact, False))

    def can_close(self, act: Act) -> bool:
        """Whether some event takes the act away, or undoes one of its conditions."""
        is_undone = any(self._setters(fact, not wanted) for fact, wanted in act.outcome.assumes.items())
        return is_undone or any(act.at in (*other.effects.hides, *other.effects.places) for other in self._acts)

    def happens_once(self, act: Act) -> bool:
        undoes_its_condition = any(act.effects.facts.get(f, v) != v for f, v in act.outcome.assumes.items())
        repeats_idly = not (act.effects.change or act.effects.scale or any(act.effects.places.values()))
        return act.kind == Kind.STAIRS or act.leaves or undoes_its_condition or repeats_idly
