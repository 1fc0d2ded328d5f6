"""A game with the same states that is never harder and far quicker to search, so that its values are upper bounds."""

from functools import lru_cache

from msgspec.structs import replace

from mota_core.encoding.board import Board


@lru_cache(maxsize=1)  # the games of one floor are judged one after another
def easier_game(board: Board) -> Board | None:
    """Nothing is barred, a monster keeps its weakest form, and a fight costs what it would with 1 HP.

    It is None where that changes nothing, or is not proven to be easier.
    """
    fights, nodes = board.hazards.fights, []
    if board.hazards.waiting_is_free or board.hazards.falls_with_hp:
        return None
    for node in board.floor.nodes:
        monster = fights.weakest_form(node.monsters) if node.upgrades else node.monster
        if node.monster and not monster:
            return None
        nodes.append(replace(node, monster=monster, upgrades=(), barred_by=()))
    formula = fights.formula.at_one_hp if board.hazards.hp_sets_costs else fights.formula
    return Board(replace(board.floor, nodes=tuple(nodes)), formula=formula)
