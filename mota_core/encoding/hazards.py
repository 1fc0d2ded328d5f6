"""Which moves can backfire: where a gain raises a later cost, or a move changes other nodes."""

from mota_core.encoding.fight_costs import FightCosts
from mota_core.encoding.formula import Formula
from mota_core.game.floor import Floor, Node
from mota_core.game.limits import ceiling, most_purchases
from mota_core.game.pieces import Kind, Resources


class Hazards:
    """The facts about a floor that decide which prunings are sound on it. Nodes are named by their index.

    Attributes:
        best: For each resource, an amount that no play exceeds.
        most_purchases: A number of purchases that no play exceeds.
        fights: What is known of each monster's cost.
        hp_can_hurt: It is not proven that more HP is never worse. States that differ in HP are then all kept, and
            every gain of HP or stats is a decision.
        more_hp_helps: That is proven even for more HP than the hero can have, as a shortfall needs it to be.
        falls_with_hp: Some fight may be cheaper with more HP.
        dearer_with: For each monster that a gain can make dearer, the stats that do so; "hp" if its cost depends
            on HP at all.
        harmful_events: The nodes whose clearing removes other nodes, makes them wait or changes a monster.
        triggers: Those, and the nodes that others wait for.
        scaled: Some node multiplies HP.
        hp_sets_costs: Some cost depends on the HP held.
        additive: No cost or gain depends on the HP held, so a route changes HP by the same amount from any start.
        fronts_serve: A table gives a value by a look-up: costs are additive, or it has a row for each amount of HP.
        waiting_is_free: Putting a fight off never makes it dearer or impossible.
        one_table_serves: A player who makes every safe move at once can reach a like state to any other player's,
            so one table can answer for every state.
    """

    def __init__(self, floor: Floor, formula: Formula, weakest: Resources) -> None:
        nodes = floor.nodes
        self.best = ceiling(floor.hero, nodes)
        self.most_purchases = most_purchases(floor)
        self.fights = FightCosts(formula, weakest, self.best)
        facts = {form: self.fights.facts(form) for form in dict.fromkeys(f for node in nodes for f in node.monsters)}
        self.hp_can_hurt = any(known.hp_can_hurt for known in facts.values())
        self.more_hp_helps = not self.hp_can_hurt and all(known.holds_at_any_hp for known in facts.values())
        self.falls_with_hp = any(known.falls_with_hp for known in facts.values())
        self.dearer_with: dict[int, set[str]] = {}
        for index, node in enumerate(nodes):
            if stats := {stat for form in node.monsters for stat in facts[form].dearer_with}:
                self.dearer_with[index] = stats
        self.harmful_events = {
            other for node in nodes for other in (*node.barred_by, *(u.after for u in node.upgrades))
        }
        self.triggers = {other for node in nodes for other in node.needs}
        if floor.excursion:
            self.harmful_events.update(floor.excursion.starts)
            self.triggers.update(floor.excursion.ends)
        self.triggers |= self.harmful_events
        self.scaled = any(node.scale for node in nodes)
        self.hp_sets_costs = any("hp" in stats for stats in self.dearer_with.values())
        self.additive = not self.scaled and not self.hp_sets_costs
        self.fronts_serve = self.additive or self.hp_can_hurt
        self.waiting_is_free = not self.hp_sets_costs and not self.harmful_events
        self.one_table_serves = not self.scaled and not self.harmful_events

    def made_dearer_by(self, node: Node) -> list[int]:
        """The monsters that may cost more after this node's gain."""
        return [index for index, stats in self.dearer_with.items() if any(getattr(node.gain, stat) for stat in stats)]

    def may_hurt(self, node: Node) -> bool:
        """Whether the node's gain leads to more HP on a floor where that can be worse."""
        return self.hp_can_hurt and any(node.gain[:4])

    def is_plain(self, index: int, node: Node) -> bool:
        """Whether the move takes nothing away, and can only get cheaper by waiting."""
        changes_more = node.wins or node.scale or node.upgrades or index in self.harmful_events or self.may_hurt(node)
        return not (changes_more or node.kind == Kind.SHOP or index in self.dearer_with)
