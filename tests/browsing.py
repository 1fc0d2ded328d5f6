"""What the tests of the report's pages share."""

MARKET = "market_360hp_heuristic_0_1"


def visit(page, url, heading):
    page.goto(url)
    page.get_by_role("heading", level=1, name=heading).wait_for()


def cells(page, table, column):
    return page.locator(f"#{table} td[data-name='{column}']").all_text_contents()
