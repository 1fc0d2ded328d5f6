"""The rules that shrink a search. Each can be switched off; docs/solver.md says why each is sound."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Pruning:
    rooms: bool = False  # take harmless items at once
    pickups: bool = False  # the same, but one by one, so that states are those of the full graph
    free_fights: bool = False  # make safe moves that cost nothing at once
    spare_keys: bool = False  # open doors at once when there is a key for each
    merge_monsters: bool = False  # forget whether a monster with nothing left behind it was fought
    merge_doors: bool = False
    bounds: bool = False  # drop states that cannot beat the best win so far
    macros: bool = False  # clear a gainless obstacle only on the way to a gain
    repaying_fights: bool = False  # fight at once what is at its cheapest and repays itself
    habit: bool = False  # take every item and free fight at once, safe or not: the definition of a winning set
    is_sound: bool = True


NO_PRUNING = Pruning()
HABIT = Pruning(rooms=True, free_fights=True, bounds=True, habit=True)
# A whole table must hold every state that any player can reach, even one who has wasted keys on useless doors.
TABLE = Pruning(rooms=True, free_fights=True, spare_keys=True, merge_monsters=True, bounds=True)
# A table for given states needs only what they lead to. Its values must hold at any lower HP too, which rules
# out `repaying_fights`.
ON_DEMAND = replace(TABLE, merge_doors=True, macros=True)
OPTIMUM = replace(ON_DEMAND, repaying_fights=True)
# These two only propose routes, which are then replayed, so they need not be sound.
BEAM = replace(OPTIMUM, habit=True, is_sound=False)
ANNEALING = Pruning(rooms=True, merge_monsters=True, merge_doors=True, is_sound=False)
