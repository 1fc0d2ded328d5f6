"""An episode's levels, in a tower or on a map with stairs."""

from collections.abc import Sequence

from msgspec.structs import replace

from mota_core.game.episode import Episode, Turn
from mota_core.game.floor import Floor, Goal
from mota_core.game.pieces import Kind


def in_levels_of(floor: Floor, episode: Episode) -> Episode:
    """Number a tower log's levels as the floor does, and end it where it reaches the floor's goal."""
    if not floor.level_ids:
        return episode
    turns = list(episode.turns)
    if episode.tower and episode.tower.level_ids:
        known = {name.casefold(): number for number, name in enumerate(floor.level_ids)}
        levels = [known.get(name.casefold(), len(floor.level_ids)) for name in episode.tower.level_ids]
        for index, turn in enumerate(turns):
            wanted = turn.overridden and turn.overridden._replace(level=levels[turn.overridden.level])
            turns[index] = replace(turn, level=levels[turn.level], overridden=wanted)
    if floor.goal == Goal.STAIRS:
        exits = [node.at for node in floor.nodes if node.wins]
        for index, turn in enumerate(turns):
            if turn.level >= len(floor.terrain):
                turns[index:] = [Turn(turn.number, Kind.STAIRS, *exits[0], actor=turn.actor, cost=turn.cost)]
            if turns[index].kind == Kind.STAIRS and (turns[index].level, turns[index].x, turns[index].y) in exits:
                del turns[index + 1 :]
    return replace(episode, turns=tuple(turns))


def arrivals(floor: Floor, turns: Sequence[Turn | None]) -> dict[int, int]:
    """For each level that one game entered, the index of its first position there. `turns` led to the positions.

    Not every log has turns for stairs, so a hero who acts on a level was there before the action.
    """
    heights: dict[object, int] = {at: to.level for at, to in floor.links}
    for node in floor.nodes:
        if node.leads_to or (node.kind == Kind.STAIRS and floor.level_ids):
            heights[node.at] = node.leads_to.level if node.leads_to else node.at.level + 1
    found = {floor.start.level: 0}
    for index, turn in enumerate(turns):
        if turn and turn.kind == Kind.STAIRS:
            if turn.x is not None:
                found.setdefault(turn.level, index - 1)
            found.setdefault(heights.get((turn.level, turn.x, turn.y), turn.level), index)
        elif turn:
            found.setdefault(turn.level, index - 1)
    return found
