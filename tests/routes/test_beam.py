"""The beam search keeps to its budget."""

import mota_core
from mota_core.encoding.packing import purchases_of
from mota_core.routes import beam
from tests.conftest import ROOT

CASES = ROOT / "tests" / "cases" / "floors"


def test_a_beam_keeps_to_the_budget_in_a_game_of_very_many_purchases(monkeypatch):
    expanded, children_of = [], beam.children_of
    monkeypatch.setattr(beam, "children_of", lambda *job: expanded.append(len(job[2])) or children_of(*job))
    solution = mota_core.solve(mota_core.load_floor(CASES / "many_purchases.toml"), max_states=5_000)
    assert sum(expanded) <= 50_000
    # Buying 20,192 ATK kills the boss in one blow, and the other 8,808 gold buy HP.
    assert (solution.optimum or 0) <= 130 + 5 * 8_808 <= solution.upper_bound


def test_purchases_are_counted_up_to_the_limit():
    """The count reaches into the sign bit of its word."""
    state = mota_core.start(mota_core.load_floor(CASES / "many_purchases.toml"))
    offer = next(index for index, node in enumerate(state.board.floor.nodes) if node.choice == "atk")
    for _ in range(20_192):
        state = state.after(offer)
    assert purchases_of(state.row) == 20_192 and state.hero.key_counts == (0, 0, 0, 0)
    assert mota_core.solve(state, max_states=5_000).upper_bound >= 130 + 5 * 8_808
