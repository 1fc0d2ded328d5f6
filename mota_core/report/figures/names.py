"""Decides which figures a run has, so that the pages can link to them while they are being drawn."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from mota_core.analysis.outputs import scan_table
from mota_core.report.inventory import floor_file_names

TABLES_DRAWN = "summary", "mistake_kinds", "comparisons"


class FigureNames:
    """Charts and PDFs are slow to make, so all but the `figure_floors` most played floors get only maps, as SVG."""

    def __init__(self, outputs: Path, tables: Mapping[str, pl.DataFrame], figure_floors: int) -> None:
        self.files = floor_file_names(scan_table(outputs, "floors").collect())
        self.played = Counter(scan_table(outputs, "episodes").select("floor_hash").collect().to_series())
        self.in_full = sorted(self.files, key=lambda key: -self.played[key])[:figure_floors]
        has_rows = {
            "win_rates": True,
            "mistakes_by_cause": tables["mistake_kinds"]["errors"].sum(),
            "comparisons": len(tables["comparisons"]),
        }
        self.overall = [name for name, rows in has_rows.items() if rows]

    def on_pages(self) -> list[str]:
        """Every figure but those of column width."""
        return [
            *self.overall,
            *(f"{name}.route" for name in self.files.values()),
            *(f"{self.files[key]}.losses" for key in self.played),
            *(f"{self.files[key]}.values" for key in self.in_full if key in self.played),
        ]
