"""A random game, played in the engine and in an independent game side by side."""

from mota_core.values.state import State


def states_of_a_random_game(board, start, play, rng):
    """Each state before the end, as its row and as the other game has it. The winning move is put off to the last."""
    state, known = State(board, board.start), start
    while moves := list(state.survivable()):
        yield state.row, known
        node = rng.choice([node for node in moves if not board.floor.nodes[node].wins] or moves)
        state, known = state.after(node), play(known, board.floor.nodes[node].action)
