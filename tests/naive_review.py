"""Checks the rows that say why, against the naive games. It shares no code with the product."""

import re
from functools import cache
from types import SimpleNamespace

from tests import naive
from tests.naive_tower import Tower

PLENTY = 10**7
TOWER_NAMES = {"hp": "status:hp", "atk": "status:atk", "gold": "status:money", "exp": "status:exp"}
TOWER_NAMES |= {colour: f"item:{colour}Key" for colour in naive.COLOURS.values()}


class FloorRules:
    def __init__(self, floor, damage=naive.damage):
        game = naive.Game(floor, damage)
        self.start, self.moves = game.start, cache(game.moves)
        self.drains_all = any(monster.get("vampire") == 1 for monster in floor["monsters"].values())
        self._remember()

    def _remember(self):
        self.value, self.can_win, self.avoids = cache(self._value), cache(self._can_win), cache(self._avoids)

    def hp(self, state):
        return state.hero.hp

    def won(self, state):
        return state.over and state.hero.hp > 0

    def given(self, state, **amounts):
        return state._replace(hero=state.hero.add(amounts))

    def play(self, state, row):
        return self.moves(state)[place(row)]

    def _value(self, state):
        return self.hp(state) if self.won(state) else max(map(self.value, self.moves(state).values()), default=0)

    def _can_win(self, state):
        return self.won(state) or any(map(self.can_win, self.moves(state).values()))

    def _avoids(self, state, target):
        """Whether some optimal line from a winnable state does without the target."""
        optimal = [(move, after) for move, after in self.moves(state).items() if self.value(after) == self.value(state)]
        return self.won(state) or any(move != target and self.avoids(after, target) for move, after in optimal)


class TowerRules(FloorRules):
    drains_all = False

    def __init__(self, folder):
        self._tower = Tower(folder)
        self.start, self.moves = self._frozen(self._tower.start), cache(self._moves)
        self._remember()

    def _frozen(self, state):
        return frozenset(state.values.items()), frozenset(state.changed.items()), state.at, state.won

    def _thawed(self, state):
        return SimpleNamespace(values=dict(state[0]), changed=dict(state[1]), at=state[2], won=state[3])

    def _moves(self, state):
        return {move: self._frozen(after) for move, after in self._tower.moves(self._thawed(state)).items()}

    def hp(self, state):
        return dict(state[0])["status:hp"]

    def won(self, state):
        return state[3] and self.hp(state) > 0

    def given(self, state, **amounts):
        richer = self._thawed(state)
        for name, amount in amounts.items():
            richer.values[TOWER_NAMES[name]] = richer.values.get(TOWER_NAMES[name], 0) + amount
        return self._frozen(richer)

    def play(self, state, row):
        return self._frozen(self._tower.play(self._thawed(state), (row["kind"], *place(row))))


def place(row):
    return row["level"], row["x"], row["y"], row["choice"]


class Review:
    """With `complete`, nothing may be left unknown. Otherwise all that is reported must be right."""

    def __init__(self, rules, complete):
        self.rules, self.complete = rules, complete

    def check(self, judgement):
        for episode in judgement.episodes.to_dicts():
            assert episode["status"] == "ok"
            name, states = episode["episode"], [self.rules.start]
            for row in judgement.decisions.filter(episode=name).to_dicts():
                states.append(self.rules.play(states[-1], row))
                self.shortfall(states[-2], row["hp_short_before"])
                self.shortfall(states[-1], row["hp_short_after"])
                self.short_of(states[-1], row["short_of"])
            for row in judgement.options.filter(episode=name).to_dicts():
                if row["lethal"]:
                    assert row["hp_short"] is None
                else:
                    self.shortfall(self.rules.play(states[row["turn"] - 1], row), row["hp_short"])
            self.shortfall(states[-1], episode["hp_short_at_end"])
            if episode["first_lost_turn"] is None:
                assert episode["hp_short_at_loss"] is None
            else:
                self.shortfall(states[episode["first_lost_turn"]], episode["hp_short_at_loss"])
                assert episode["loss_reason"]
            mistakes, values = judgement.mistakes.filter(episode=name).to_dicts(), list(map(self.rules.value, states))
            costly = [turn for turn in range(1, len(states)) if values[turn] < values[turn - 1]]
            assert [row["turn"] for row in mistakes] == costly or not self.complete
            for row in mistakes:
                assert row["turn"] in costly
                steps = judgement.lines.filter(episode=name, turn=row["turn"]).to_dicts()
                best, played = ([step for step in steps if step["line"] == line] for line in ("best", "played"))
                before, after = states[row["turn"] - 1], states[row["turn"]]
                self.verdict(before, after, row)
                self.best_line(before, row, best)
                self.played_line(before, after, row, played)
                if best and values[row["turn"]] and len(played) > 1:
                    assert sum(s["hp_change"] for s in best) - sum(s["hp_change"] for s in played) == row["regret"]

    def _wins_with(self, state, **amounts):
        return self.rules.can_win(self.rules.given(state, **amounts))

    def shortfall(self, state, short):
        if self.rules.hp(state) <= 0:
            assert short is None
        elif short is None:
            assert not self.complete or not self._wins_with(state, hp=PLENTY)
        else:
            assert self._wins_with(state, hp=short) and not (short and self._wins_with(state, hp=short - 1))

    def short_of(self, state, name):
        rules = self.rules
        if rules.can_win(state):
            assert name is None
        elif rules.hp(state) <= 0 or self._wins_with(state, hp=PLENTY):
            assert name == "hp" or (name is None and not self.complete)
        elif name is None:
            assert not self.complete or rules.drains_all
        else:
            gifts = {"yellow": 6, "blue": 6, "atk": 60, "gold": 6, "exp": 6}
            enough = [one for one, amount in gifts.items() if self._wins_with(state, hp=PLENTY, **{one: amount})]
            # On a tower, keys and gold also buy each other, so which one is named depends on the amounts.
            if enough and not isinstance(rules, TowerRules) and not rules.drains_all:
                assert name == enough[0]
            assert name in (*gifts, "way") and (name == "way") != self._wins_with(state, hp=PLENTY, **gifts)

    def verdict(self, before, after, row):
        rules, kind, cause = self.rules, row["kind"], row["cause"]
        value, left = rules.value(before), rules.value(after)
        assert row["regret"] == value - left
        assert row["severity"] == ("blunder" if not left else "mistake" if left * 10 <= value * 9 else "inaccuracy")
        if rules.hp(after) <= 0:
            assert cause == "lethal"
        elif kind == "shop":
            assert cause == "wrong_purchase"
        elif cause is None:
            assert not self.complete
        elif kind != "stairs":  # which are no moves of the naive tower
            assert cause == ("needless" if rules.avoids(before, place(row)) else "too_early")
        principles = {("fight", "too_early"): "S3", ("fight", "needless"): "S5", ("shop", "wrong_purchase"): "S9"}
        is_multiplier = row["target"].lower() == "elixir" and cause == "too_early"
        if row["explanation"].startswith("A purchase was skipped"):
            assert rules.won(after) and (cause, row["principle"]) == ("too_early", "S9")
        else:
            usual = "S6" if kind == "door" else "S14" if is_multiplier else principles.get((kind, cause))
            assert row["principle"] == usual
        self.parts(row)
        assert row["explanation"].endswith(".") and "None" not in row["explanation"]

    def parts(self, row):
        """The numbers in the last sentence add up, and come largest first."""
        text = row["explanation"]
        amounts = re.findall(r"(\d+)(?: HP)? (lost|missing there|needed|that would be|won back|made up|fewer)", text)
        signed = [int(hp) * (-1 if words in ("won back", "made up", "fewer") else 1) for hp, words in amounts]
        if signed:
            assert sum(signed) == (row["hp_short_after"] or row["regret"]), text
            assert list(map(abs, signed)) == sorted(map(abs, signed), reverse=True), text
        elif met := re.search(r"with (\d+) HP, and it costs (\d+)", text):
            assert int(met[2]) + 1 - int(met[1]) == row["hp_short_after"], text
        elif self.complete and row["cause"] != "lethal" and (row["value_after"] or row["hp_short_after"]):
            assert row["cost"] - (row["cost_on_best_line"] or 0) == row["regret"], text

    def _replay(self, state, steps):
        for step in steps:
            hp, state = self.rules.hp(state), self.rules.play(state, step)
            assert (step["hp_change"], step["hp_after"]) == (self.rules.hp(state) - hp, self.rules.hp(state))
        return state

    def best_line(self, before, row, steps):
        if not steps:
            assert not self.complete and row["cost_on_best_line"] is None and row["cause"] != "needless"
            return
        end = self._replay(before, steps)
        assert self.rules.won(end) and self.rules.hp(end) == self.rules.value(before)
        on_target = [step for step in steps if place(step) == place(row)]
        assert bool(on_target) == (row["cost_on_best_line"] is not None)
        if row["cause"] in ("too_early", "needless"):
            assert bool(on_target) == (row["cause"] == "too_early")
        if on_target and not isinstance(self.rules, TowerRules):  # whose events may pay for a fight
            assert row["cost_on_best_line"] == max(0, -on_target[0]["hp_change"])

    def played_line(self, before, after, row, steps):
        assert place(steps[0]) == place(row)
        self._replay(before, steps[:1])
        if row["hp_short_after"] is None or self.rules.won(after):
            assert len(steps) == 1
        elif len(steps) > 1 or self.complete:
            borrower = self.rules.given(after, hp=row["hp_short_after"])
            end = self._replay(borrower, steps[1:])
            assert self.rules.won(end) and self.rules.hp(end) == self.rules.value(borrower)
