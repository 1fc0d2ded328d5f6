"""A mistake and a loss in plain sentences, made from the difference between two lines. They say only what is proven."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from mota_core.bounds.loss_proof import proof_of_loss
from mota_core.encoding.packing import members, pack
from mota_core.encoding.pruning import NO_PRUNING
from mota_core.engine.layout import AMOUNTS
from mota_core.game.floor import Floor, Node
from mota_core.game.pieces import KEY_COLOURS, Kind, Resources, total
from mota_core.game.wording import counted, describe_scale, listed
from mota_core.review.hp_parts import Death, Part, death_on
from mota_core.review.mistakes import Cause, Mistake
from mota_core.values.shortfalls import NO_WAY
from mota_core.values.state import State

_LACKS = {colour: f"a {colour} key" for colour in KEY_COLOURS} | {"atk": "ATK", "gold": "gold", "exp": "EXP"}
_DONE_TO = {Kind.FIGHT: "fought", Kind.DOOR: "opened"}
_MOST_NAMED = 4  # things in one list


def _named(floor: Floor, node: Node) -> str:
    return f"the {node.name} {floor.place(node.at)}"


def _things(floor: Floor, nodes: Sequence[Node]) -> str:
    """Each with its place, or if they are many, how many there are of each name."""

    def names(with_places: bool) -> list[str]:
        counts = Counter((_named(floor, node) if with_places else node.name, node.kind == Kind.SHOP) for node in nodes)
        plain = "{name}" if with_places else "{count} \N{MULTIPLICATION SIGN} {name}"
        shop = "{purchases} at {name}" if with_places else "{purchases}"
        return [
            (shop if is_bought else plain).format(name=name, count=count, purchases=counted(count, "purchase"))
            for (name, is_bought), count in counts.most_common()
        ]

    if len(things := names(with_places=True)) > _MOST_NAMED:
        things = names(with_places=False)
    return listed(things if len(things) <= 2 * _MOST_NAMED else [*things[: 2 * _MOST_NAMED - 1], "more"])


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
    return " ".join(map(_sentence, [*_Reason(mistake).sentences(), *_consequence(mistake, short_of)]))


class _Reason:
    """What was wrong with a move, and what the best line does instead."""

    def __init__(self, mistake: Mistake) -> None:
        self._mistake, self._move, self._target = mistake, mistake.move, mistake.target
        self._floor, self._best = mistake.move.before.board.floor, mistake.lines.best
        self._name = _named(self._floor, self._target)
        steps = self._best.nodes[: mistake.step_on_best_line].tolist() if self._best else []
        self._earlier = [self._floor.nodes[node] for node in steps]  # on the best line, before the target

    def sentences(self) -> list[str]:
        return [self._verdict(), *([self._behind_the_door()] if self._target.kind == Kind.DOOR else [])]

    def _verdict(self) -> str:
        cause, done = self._mistake.cause, _DONE_TO.get(self._target.kind, "taken")
        if cause == Cause.WRONG_PURCHASE:
            return self._purchase()
        if not cause:
            return f"{self._name} should not have been {done} at this point"
        if self._mistake.skips_a_purchase:
            bought = self._gains([node for node in self._earlier if node.kind == Kind.SHOP])
            ends = f"{self._name} ends the game, and the best line first gets {bought}"
            return f"a purchase was skipped: {ends}" + (f", {saving}" if (saving := self._saving()) else "")
        verdict = f"{self._name} was {done} {'too early' if cause == Cause.TOO_EARLY else 'needlessly'}"
        detail = self._detail() if self._best else None
        return f"{verdict}: {detail}" if detail else verdict

    def _saving(self) -> str | None:
        now, later = self._move.cost, self._mistake.cost_on_best_line
        return f"so that it costs {later} HP, not {now}" if later is not None and later < now else None

    def _detail(self) -> str | None:
        now, later = self._move.cost, self._mistake.cost_on_best_line
        if any(self._target.price.key_counts):
            return self._key_use()
        if self._target.scale:
            return self._multiplier()
        if later is None:
            return f"it costs {now} HP, and the best line does without it" if now else "the best line does without it"
        if now > later:
            cheapening = self._cheapening()
            how = f"first gets {self._gains(cheapening)}" if cheapening else self._goes_first()
            return f"{now} HP now, {later} on the best line" + (f", which {how}" if how else "")
        if self._mistake.ends_the_game and (gifts := [node for node in self._earlier if node.gain.hp]):
            return f"it ends the game, and the best line first gets {self._gains(gifts, 'hp')}"
        return self._what_it_makes_dearer() or ((how := self._goes_first()) and f"the best line {how}")

    def _gains(self, nodes: Sequence[Node], *fields: str) -> str:
        """For example `2 ATK and 1 DEF from the Sword (1,2) and the Blue Gem (3,3)`."""
        if scaling := next((node for node in nodes if node.scale), None):
            assert scaling.scale
            rest = [node for node in nodes if node is not scaling]
            lift = f"the help of {_named(self._floor, scaling)}, which {describe_scale(scaling.scale)}"
            return f"{self._gains(rest, *fields)}, and {lift}" if rest else lift
        gains = total(node.gain for node in nodes)._asdict()
        amounts = Resources(**{field: gains[field] for field in fields or ("hp", "atk", "defense", "mdef")})
        if not any(amounts):
            return _things(self._floor, nodes)
        return f"{listed(amounts.describe().split(', '))} from {_things(self._floor, nodes)}"

    def _cheapening(self) -> list[Node]:
        """The stat gains before the target on the best line, without those that the saving does not need."""
        board, needed = self._move.before.board, [node for node in self._earlier if any(node.gain[1:4])]
        multipliers = [node for node in self._earlier if node.scale and node.scale.stats]
        row = self._move.before.row.copy()
        row[1:AMOUNTS] += pack(Resources(0, *total(node.gain for node in needed)[1:4]))[1:]
        lowest = board.costs(row)[self._move.node]
        for node in reversed(needed.copy()):
            row[1:AMOUNTS] -= (gain := pack(Resources(0, *node.gain[1:4]))[1:])
            if board.costs(row)[self._move.node] > lowest:
                row[1:AMOUNTS] += gain
            else:
                del needed[len(needed) - 1 - needed[::-1].index(node)]
        return multipliers + needed

    def _key_use(self) -> str | None:
        """The first door before the target that the best line could not open with the target's key spent."""
        colour = next(name for name in KEY_COLOURS if getattr(self._target.price, name))
        spare = getattr(self._move.before.hero, colour) - getattr(self._target.price, colour)
        for node in self._earlier:
            if getattr(node.price, colour) > spare:
                return f"its {colour} key was needed for {_named(self._floor, node)} on the best line"
            spare += getattr(node.gain, colour) - getattr(node.price, colour)
        return None

    def _behind_the_door(self) -> str:
        """What comes into reach through it, and through the items there."""
        before, behind, waiting = self._move.before, dict[object, Node](), [self._move.node]
        opens, nodes = before.board.encoding(NO_PRUNING).blueprint.opens, self._floor.nodes
        for index in waiting:
            for other in members(opens[index] & (1 << len(nodes)) - 1):
                if other not in waiting and not before.has_reached(other):
                    node = nodes[other]
                    waiting += [other] * (node.kind == Kind.COLLECT)
                    if node.kind != Kind.PASSAGE and not any(map(before.is_cleared, node.barred_by)):
                        behind.setdefault(node.at, node)
        if not behind:
            return "nothing new lies behind it"
        things = [replace(node, kind=Kind.COLLECT) for node in behind.values()]  # a shop there is no purchase yet
        return f"behind it {'lie' if things[1:] else 'lies'} {_things(self._floor, things)}"

    def _multiplier(self) -> str:
        assert self._target.scale
        fields = ("hp", "atk", "defense") if self._target.scale.stats else ("hp",)
        gifts = [node for node in self._earlier if any(getattr(node.gain, field) for field in fields)]
        does = f"it {describe_scale(self._target.scale)}"
        if self._mistake.cause == Cause.NEEDLESS:
            return f"{does}, and the best line does without it"
        how = f"first gets {self._gains(gifts, *fields)}" if gifts else self._goes_first()
        return f"{does}, and the best line {how}" if how else does

    def _what_it_makes_dearer(self) -> str | None:
        assert self._best
        real = self._mistake.real_line
        for index, node in enumerate(self._earlier):
            if (dearer := real.cost_of(self._best.nodes[index]) or 0) > (cost := self._best.costs[index]):
                return f"{_named(self._floor, node)} costs {dearer} HP after it, and {cost} before"
        return None

    def _goes_first(self) -> str | None:
        """A multiplier if there is one, since that is what makes the order of paying matter."""
        if scaling := next((node for node in self._earlier if node.scale), None):
            assert scaling.scale
            return f"first takes {_named(self._floor, scaling)}, which {describe_scale(scaling.scale)}"
        first = next((node for node in self._earlier if node.kind != Kind.COLLECT), None)
        return f"goes to {_named(self._floor, first)} first" if first else None

    def _purchase(self) -> str:
        bought = f"{self._target.gain.describe()} at {self._name} was the wrong purchase"
        if not self._best:
            return bought
        nodes = map(self._floor.nodes.__getitem__, self._best.nodes)
        better = next((node for node in nodes if node.kind == Kind.SHOP), None)
        if better == self._target:
            return f"{bought} at this point: the best line makes it later"
        if better and better.gain == self._target.gain:
            return f"{bought}: the best line buys it at {_named(self._floor, better)}"
        return f"{bought}: the best line buys {f'{better.gain.describe()} first' if better else 'nothing'}"


def _consequence(mistake: Mistake, short_of: str | None) -> list[str]:
    move, floor, real = mistake.move, mistake.move.before.board.floor, mistake.real_line
    if not move.value_after and not move.hp_short:
        return [f"after it, {explain_loss(None, short_of, None) or 'no win is left'}"]
    if move.value_after:
        result = f"that lowers the best final HP from {move.value_before} to {move.value_after}"
        if not mistake.parts or _is_the_move_itself(mistake):
            return [result]
        return [f"{result}: {_sum(_amounts(floor, mistake.parts))}"]
    result = f"that leaves the game {move.hp_short} HP short"
    if mistake.parts and real.hp_after[-1] == 1 - (move.hp_short or 0):  # the hero falls short by most at the end
        spare = [(1 - move.value_before, "made up by spare HP")]
        return [f"{result}: {_sum(_amounts(floor, mistake.parts) + spare)}"]
    death = death_on(move, mistake.lines, real)
    return _death(floor, death, result) if death else [result]


def _is_the_move_itself(mistake: Mistake) -> bool:
    """Whether the reason has given the only part already."""
    return len(mistake.parts) == 1 and mistake.regret == mistake.move.cost - (mistake.cost_on_best_line or 0)


def _death(floor: Floor, death: Death, result: str) -> list[str]:
    meets = f"the best play that is left meets {_named(floor, floor.nodes[death.node])} with {death.hp} HP"
    change = "that would be drained on the way" if death.on_the_way > 0 else "fewer, as it would grow on the way"
    amounts = [(death.missing, "missing there"), (death.later, "needed after it"), (death.on_the_way, change)]
    return [f"{meets}, and it costs {death.cost}", f"{result}: {_sum(amounts)}" if any(death[-2:]) else result]


def _amounts(floor: Floor, parts: Sequence[Part]) -> list[tuple[int, str]]:
    named = parts if len(parts) <= _MOST_NAMED else parts[: _MOST_NAMED - 1]
    amounts = [(part.lost, _where(floor, part)) for part in named]
    rest = sum(part.lost for part in parts[len(named) :])
    return [*amounts, (rest, f"{'lost' if rest > 0 else 'won back'} in {len(parts) - len(named)} other places")]


def _where(floor: Floor, part: Part) -> str:
    node, change = floor.nodes[part.node], "lost" if part.lost > 0 else "won back"
    if node.kind == Kind.SHOP:
        return f"{change} by buying {'less' if part.lost > 0 else 'more'} HP at {_named(floor, node)}"
    if not part.on_played_line:
        return f"{change} by {'missing' if part.lost > 0 else 'avoiding'} {_named(floor, node)}"
    return f"{change} at {_named(floor, node)}"


def _sum(amounts: Sequence[tuple[int, str]]) -> str:
    """The largest first. Each one's words say whether it adds or subtracts."""
    ordered = sorted((amount for amount in amounts if amount[0]), key=lambda amount: -abs(amount[0]))
    return listed([f"{abs(hp)}{' HP' * (place == 0)} {words}" for place, (hp, words) in enumerate(ordered)])


def why_no_win(state: State) -> str:
    """The reason, for a state that is known to be lost."""
    if state.hero.hp <= 0:
        return "the hero is dead"
    return proof_of_loss(state.board, state.row) or "every order of play runs out of HP or keys"
