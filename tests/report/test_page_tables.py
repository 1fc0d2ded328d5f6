"""The data behind the report's tables, for groupings that the browser's tests do not use."""

import pytest

from mota_core.report.pages.overview_data import page_tables
from tests.judging import corpus_of, tables_of


@pytest.mark.parametrize(
    ("group_by", "compare"), [(["condition"], "floor"), (["agent"], "agent"), (["arm", "floor"], "condition")]
)
def test_each_row_selects_as_many_episodes_as_it_counts(review_outputs, group_by, compare):
    tables = tables_of(review_outputs, group_by, compare)
    found = page_tables(corpus_of(review_outputs, group_by, compare), {}, tables)
    sizes = {name: len(selection["episodes"]) for name, selection in found["selections"].items()}
    for name in ("summary", "mistake_kinds", "losses_by_target", "comparisons"):
        table = found["tables"][name]
        assert table["rows"] and table["selections"]
        for column, ids in table["selections"].items():
            counts = [int(row[table["fields"].index(column)]) for row in table["rows"]]
            assert [sizes.get(each, 0) for each in ids] == counts, name
