"""A bracket reads the same in the terminal and in the exported tables."""

import polars as pl
import pytest

from mota_core.game.wording import describe_bracket
from mota_core.report.tables.readable import as_text


@pytest.mark.parametrize(
    ("value", "bound", "text"),
    [(68, 68, "68"), (40, 68, "40 to 68"), (None, 68, "unknown (at most 68)"), (None, 0, "lost")],
)
def test_unknown_never_reads_as_lost(value, bound, text):
    assert describe_bracket(value, bound) == describe_bracket(value or 0, bound) == text
    assert as_text(pl.DataFrame({"value_after": [value], "value_after_max": [bound]})).rows == [(text,)]
