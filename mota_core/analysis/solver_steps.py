"""Spells out a solver's log, in which one step may clear several tiles and pickups may go unrecorded."""

from msgspec.structs import replace

from mota_core.encoding.board import Board
from mota_core.game.episode import Actor, Episode, Turn
from mota_core.values.state import State


def spell_out(board: Board, episode: Episode) -> Episode:
    """Rewrite the episode so that each turn is one action.

    The hero that was logged after a step is attached to the last action of that step, where the replay checks it.
    """
    state, turns = State(board, board.start), list[Turn]()
    for step in episode.turns:
        moves, state = _moves_of(state, step)
        for node in (board.floor.nodes[move] for move in moves):
            actor = step.actor if node.at == (step.level, step.x, step.y) else Actor.ASSIST
            turns.append(Turn(len(turns) + 1, node.kind, *node.at, node.choice, actor))
        if moves:
            turns[-1] = replace(turns[-1], hero=step.hero)
        elif step.kind and not _is_done(state, step):
            turns.append(replace(step, number=len(turns) + 1))  # left for the replay to report
    return replace(episode, turns=tuple(turns))


def _is_done(state: State, step: Turn) -> bool:
    nodes = enumerate(state.board.floor.nodes)
    return any(node.at == (step.level, step.x, step.y) and state.is_cleared(index) for index, node in nodes)


def _agrees(state: State, step: Turn) -> bool:
    return all(logged in (None, ours) for logged, ours in zip(step.hero, state.hero, strict=False))


def _moves_of(state: State, step: Turn) -> tuple[list[int], State]:
    """The moves that one logged step stands for, and the state after them.

    They clear the tiles that the step names. Pickups and free fights are added while those tiles are out of reach, and
    afterwards until the hero matches the logged one. If the hero never matches, the moves added afterwards are dropped.
    """
    nodes, target = state.board.floor.nodes, (step.level, step.x, step.y)
    wanted = {
        i for i, n in enumerate(nodes) if n.at in (target, *step.also_cleared) and n.choice in (None, step.choice)
    }
    wanted = {node for node in wanted if not state.is_cleared(node)}
    moves: list[int] = []
    reached: tuple[list[int], State] | None = None
    while wanted or not _agrees(state, step):
        if not wanted:
            reached = reached or (moves.copy(), state)
        legal = state.moves()
        own = sorted(wanted & legal.keys(), key=lambda node: (nodes[node].at == target, legal[node]))
        free = list(state.habitual_moves(legal))
        if not own and not free:
            return reached or (moves, state)
        moves.append((own or free)[0])
        wanted.discard(moves[-1])
        state = state.after(moves[-1])
    return moves, state
