"""The beam search keeps to its budget."""

import mota_core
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
