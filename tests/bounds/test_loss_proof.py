"""Proofs of loss against the naive game."""

import mota_core
from mota_core.bounds.loss_proof import proof_of_loss
from tests import naive
from tests.random_floors import as_floor, random_floor


def test_the_relaxation_never_calls_a_winnable_state_lost():
    proofs = 0
    for seed in range(200):
        game = naive.Game(random_floor(seed, things=8))
        state, known = mota_core.start(as_floor(game.floor)), game.start
        while actions := state.actions():
            proven = bool(proof_of_loss(state.board, state.row))
            assert not (proven and game.value(known)), seed
            action, proofs = actions[seed % len(actions)], proofs + proven
            state, known = state.play(action), game.moves(known)[action[1:5]]
    assert proofs > 50
