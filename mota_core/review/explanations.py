"""A mistake and a loss in plain sentences, made from the difference between two lines. They say only what is proven."""

from mota_core.bounds.loss_proof import proof_of_loss
from mota_core.game.floor import Floor, Node
from mota_core.game.pieces import KEY_COLOURS, Kind, Resources, total
from mota_core.review.lines import Line
from mota_core.review.mistakes import Cause, Mistake
from mota_core.values.shortfalls import NO_WAY
from mota_core.values.state import State

_LACKS = {colour: f"a {colour} key" for colour in KEY_COLOURS} | {"atk": "ATK", "gold": "gold", "exp": "EXP"}
_DONE_TO = {Kind.FIGHT: "fought", Kind.DOOR: "opened"}


def _named(floor: Floor, node: Node) -> str:
    return f"the {node.name} {floor.place(node.at)}"


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def explain_loss(hp_short: int | None, short_of: str | None, mistake: Mistake | None) -> str | None:
    """Why a living hero cannot win, if that is known. `mistake` is the one that lost the game."""
    if not hp_short:
        if short_of == NO_WAY:
            return "no way to the goal is left, at any HP"
        return f"no amount of HP would win, for lack of {_LACKS[short_of]}" if short_of in _LACKS else None
    if not mistake or len(mistake.lines.played.nodes) < 2:
        return f"the best play that is left is {hp_short} HP short"
    played, floor = mistake.lines.played, mistake.move.before.board.floor
    left_by_each = played.hp_after - played.hp_changes - played.costs
    tightest = floor.nodes[played.nodes[1 + left_by_each[1:].argmin()]]
    return f"the best play that is left is {hp_short} HP short, with least to spare at {_named(floor, tightest)}"


def explain_mistake(mistake: Mistake, short_of: str | None) -> str:
    """`short_of` is what is lacking after the move."""
    if mistake.cause == Cause.LETHAL:
        before = mistake.move.before
        what, hp = _named(before.board.floor, mistake.target), before.hero.hp
        if mistake.move.node not in before.moves():
            return _sentence(f"{what} cannot be hurt with {before.hero.atk} ATK, so the fight kills the hero")
        return _sentence(f"{what} costs {mistake.move.cost} HP, and the hero had only {hp}")
    wording = _Wording(mistake)
    return f"{_sentence(wording.what_went_wrong())} {_sentence(wording.consequence(short_of))}"


class _Wording:
    def __init__(self, mistake: Mistake) -> None:
        self._mistake, self._move, self._target = mistake, mistake.move, mistake.target
        self._floor, self._played = mistake.move.before.board.floor, mistake.lines.played
        self._name = _named(self._floor, self._target)

    def what_went_wrong(self) -> str:
        best, cause, done = self._mistake.lines.best, self._mistake.cause, _DONE_TO.get(self._target.kind, "taken")
        if cause == Cause.WRONG_PURCHASE:
            return self._purchase(best)
        if not cause:
            return f"{self._name} should not have been {done} at this point"
        verdict = f"{self._name} was {done} {'too early' if cause == Cause.TOO_EARLY else 'needlessly'}"
        detail = self._detail(best) if best else None
        return f"{verdict}: {detail}" if detail else verdict

    def _before_target(self, best: Line) -> list[Node]:
        return [self._floor.nodes[node] for node in best.nodes[: self._mistake.step_on_best_line].tolist()]

    def _detail(self, best: Line) -> str | None:
        now, later = self._move.cost, self._mistake.cost_on_best_line
        if any(self._target.price.key_counts):
            return self._key_use(best)
        if later is None:
            return f"it costs {now} HP, and no best line pays for it" if now else "no best line takes it"
        if now > later:
            return f"{now} HP now, {later} on the best line"
        return self._what_comes_first(self._before_target(best))

    def _key_use(self, best: Line) -> str | None:
        """The first door before the target that the best line could not open with the target's key spent."""
        colour = next(name for name in KEY_COLOURS if getattr(self._target.price, name))
        spare = getattr(self._move.before.hero, colour) - getattr(self._target.price, colour)
        for node in self._before_target(best):
            if getattr(node.price, colour) > spare:
                return f"its {colour} key was needed for {_named(self._floor, node)} on the best line"
            spare += getattr(node.gain, colour) - getattr(node.price, colour)
        return None

    def _what_comes_first(self, earlier: list[Node]) -> str | None:
        """What the best line does before the target, and that makes the order matter."""
        if self._target.scale or self._target.wins:
            gains = total(node.gain for node in earlier)
            counts_stats = self._target.scale and self._target.scale.stats
            gains = Resources(gains.hp, gains.atk, gains.defense) if counts_stats else Resources(gains.hp)
            if any(gains):
                return f"{gains.describe()} should have come first" + ", and it ends the game" * self._target.wins
        best = self._mistake.lines.best
        assert best
        for node, cost in zip(best.nodes[: len(earlier)].tolist(), best.costs.tolist(), strict=False):
            if (dearer := self._played.cost_of(node) or 0) > cost:
                return f"{_named(self._floor, self._floor.nodes[node])} costs {dearer} HP after it, and {cost} before"
        first = next((node for node in earlier if node.kind != Kind.COLLECT), None)
        return f"the best line goes to {_named(self._floor, first)} first" if first else None

    def _purchase(self, best: Line | None) -> str:
        bought = f"{self._target.gain.describe()} at {self._name} was the wrong purchase"
        if not best:
            return bought
        purchases = (self._floor.nodes[node] for node in best.nodes if self._floor.nodes[node].kind == Kind.SHOP)
        better = next(purchases, None)
        if better == self._target:
            return f"{bought} at this point: the best line makes it later"
        if better and better.gain == self._target.gain:
            return f"{bought}: the best line buys it at {_named(self._floor, better)}"
        return f"{bought}: the best line buys {f'{better.gain.describe()} first' if better else 'nothing'}"

    def consequence(self, short_of: str | None) -> str:
        move, best = self._move, self._mistake.lines.best
        if not move.value_after and not move.hp_short:
            return f"after it, {explain_loss(None, short_of, None) or 'no win is left'}"
        if move.value_after:
            result = f"lowers the best final HP from {move.value_before} to {move.value_after}"
        else:
            result = f"leaves the game {move.hp_short} HP short"
        extra = move.cost - (self._mistake.cost_on_best_line or 0)
        if not best or extra <= 0 or len(self._played.nodes) < 2:
            return f"that {result}"
        made_up = int(self._played.hp_changes.sum() - best.hp_changes.sum()) + extra
        saved = int(best.costs.sum() - self._played.costs.sum()) + extra
        # The hero may fall short on the way, and then these sums do not show by how much.
        if not made_up or (move.hp_short and move.value_before - extra + made_up != 1 - move.hp_short):
            return f"that {result}"
        if made_up < 0:
            return f"what follows costs another {-made_up}, which {result}"
        return f"{'later fights win' if saved == made_up else 'what follows wins'} back {made_up}, which {result}"


def why_no_win(state: State) -> str:
    """The reason, for a state that is known to be lost."""
    if state.hero.hp <= 0:
        return "the hero is dead"
    return proof_of_loss(state.board, state.row) or "every order of play runs out of HP or keys"
