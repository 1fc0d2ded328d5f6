"""The arithmetic of events."""

from fractions import Fraction

import pytest

from mota_core.formats.mota_js.expressions import expression, linear
from mota_core.game.errors import InputError


def test_one_expression_follows_each_towers_constants():
    def scaled(ratio):
        return linear(expression("status:hp * core.values.ratio"), "status:hp", {"core.values.ratio": ratio}.get)

    assert [scaled(ratio) for ratio in (0.5, 2, 0.5)] == [(Fraction(1, 2), 0), (2, 0), (Fraction(1, 2), 0)]
    for ratio, cause in (1.15, "rounded unevenly"), (None, "not understood"):
        with pytest.raises(InputError, match=cause):
            scaled(ratio)
