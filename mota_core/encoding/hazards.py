"""Which moves can backfire: where a gain raises a later cost, or a move changes other nodes."""

from mota_core.game.abilities import Ability
from mota_core.game.floor import Floor, Node
from mota_core.game.limits import ceiling, most_purchases
from mota_core.game.pieces import Kind, Monster, Resources


def stats_that_backfire(monster: Monster, best: Resources) -> set[str]:
    """The hero's stats that can make this monster dearer by rising, up to `best`."""
    return {
        stat
        for ability in monster.abilities
        if not (ability == Ability.BREAK_ARMOUR and _defense_pays_for_itself(monster, best))
        for stat in ability.traits.dearer_with
    }


def _defense_pays_for_itself(monster: Monster, best: Resources) -> bool:
    """A point of DEF adds at most 1 HP to the cost of broken armour, and saves at least 1 HP if it softens a blow."""
    lands_a_blow = Ability.FIRST_STRIKE in monster.abilities or monster.hp > best.atk - monster.defense
    return lands_a_blow and Ability.MAGIC not in monster.abilities and best.defense <= monster.atk


class Hazards:
    """The facts about a floor that decide which prunings are sound on it. Nodes are named by their index.

    Attributes:
        best: For each resource, an amount that no play exceeds.
        most_purchases: A number of purchases that no play exceeds.
        dearer_with: For each monster that a gain can make dearer, the stats that do so.
        harmful_events: The nodes whose clearing removes other nodes or changes a monster.
        triggers: Those, and the nodes that others wait for.
        scaled: Some node multiplies HP.
        additive: No cost or gain depends on the HP held, so a route changes HP by the same amount from any start.
        waiting_is_free: Putting a fight off never makes it dearer or impossible.
        one_table_serves: A player who makes every safe move at once can reach a like state to any other player's,
            so one table can answer for every state.
    """

    def __init__(self, floor: Floor) -> None:
        nodes = floor.nodes
        self.best = ceiling(floor.hero, nodes)
        self.most_purchases = most_purchases(floor)
        backfiring = {
            form: stats_that_backfire(form, self.best) for form in {form for node in nodes for form in node.monsters}
        }
        self.dearer_with: dict[int, set[str]] = {}
        for index, node in enumerate(nodes):
            if stats := {stat for form in node.monsters for stat in backfiring[form]}:
                self.dearer_with[index] = stats
        self.harmful_events = {
            other for node in nodes for other in (*node.barred_by, *(u.after for u in node.upgrades))
        }
        self.triggers = self.harmful_events | {other for node in nodes for other in node.needs}
        self.scaled = any(node.scale for node in nodes)
        drains = any("hp" in stats for stats in self.dearer_with.values())
        self.additive = not self.scaled and not drains
        self.waiting_is_free = not drains and not self.harmful_events
        self.one_table_serves = not self.scaled and not self.harmful_events

    def made_dearer_by(self, node: Node) -> list[int]:
        """The monsters that may cost more after this node's gain."""
        return [index for index, stats in self.dearer_with.items() if any(getattr(node.gain, stat) for stat in stats)]

    def is_plain(self, index: int, node: Node) -> bool:
        """Whether the move takes nothing away, and can only get cheaper by waiting."""
        changes_more = node.wins or node.scale or node.upgrades or index in self.harmful_events
        return not (changes_more or node.kind == Kind.SHOP or index in self.dearer_with)
