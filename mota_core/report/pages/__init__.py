"""The HTML report, and the page that steps through a search."""
