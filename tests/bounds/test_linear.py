"""Our linear programmes and a user's own share one HiGHS."""

import highspy
import pytest

from mota_core.bounds.linear import LinearProgramme


def bound():
    """Of a variable that may be 1,000,000, and that a row holds to 5."""
    programme = LinearProgramme()
    variable = programme.variable(10**6)
    programme.row([(variable, 1)], 5)
    return programme.upper_bound()


def own_run(threads):
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", threads)
    highs.addVar(0, 7)
    highs.changeColCost(0, -1)
    return highs.run(), highs.getObjectiveValue()


@pytest.mark.parametrize("threads", [2, 3])
def test_neither_spoils_the_other(threads, caplog):
    for _ in range(2):
        assert own_run(threads) == (highspy.HighsStatus.kOk, -7)
        assert bound() == 5
    assert not caplog.records


def test_a_failure_is_told_and_the_bound_still_holds(monkeypatch, caplog):
    monkeypatch.setattr(highspy.Highs, "run", lambda highs: highspy.HighsStatus.kError)
    assert bound() >= 5 and "HiGHS did not solve" in caplog.text
