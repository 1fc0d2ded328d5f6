"""Which figures a run has, and the SVG of each."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import polars as pl
from polars import col

from mota_core.analysis.outputs import scan_table
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.pieces import Position
from mota_core.report.figures import charts, maps
from mota_core.report.figures.curves import distinct_curves, value_chart, value_curves
from mota_core.report.figures.pdf import as_pdf
from mota_core.report.figures.styles import Series, assign_styles
from mota_core.report.figures.svg import COLUMN, PAGE
from mota_core.report.inventory import floor_file_names
from mota_core.report.tables.readable import floor_labels
from mota_core.study.corpus import Corpus
from mota_core.study.findings import group_label

TABLES_DRAWN = "summary", "mistake_kinds", "comparisons"
_WIDTHS = {"": PAGE, ".column": COLUMN}
_ID = "<series>"  # a column name that stays clear of the users' group keys


class FigureNames:
    """All but the `figure_floors` most played floors get only their maps."""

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
        """A chart also has the form NAME.column there, for narrow screens."""
        return [
            *self.overall,
            *(f"{name}.route" for name in self.files.values()),
            *(f"{self.files[key]}.losses" for key in self.played),
            *(f"{self.files[key]}.values" for key in self.in_full if key in self.played),
        ]


def _series_id(keys: list[str]) -> pl.Expr:
    """Identifies a group on every floor. Null keys do not count, so grouping by one more keeps the styles."""
    parts = [pl.format("{}={}", pl.lit(key), col(key)) for key in sorted(keys)]
    return pl.concat_str(pl.lit(""), *parts, separator="\x1f", ignore_nulls=True)


class Figures:
    """`styles` holds the style of every group so far, to be handed to the next run as `earlier`."""

    def __init__(self, corpus: Corpus, tables: Mapping[str, pl.DataFrame], earlier: Mapping[str, int]) -> None:
        self._corpus, self._tables = corpus, tables
        keys = [key for key in corpus.group_keys if key not in ("floor", "floor_hash")]
        self._labels = floor_labels(corpus.scan("floors").collect())
        self._id = _series_id(keys)
        groups = tables["summary"].with_columns(self._id.alias(_ID)).unique(_ID, maintain_order=True)
        groups = groups.sort(*(by for k in keys for by in (col(k).cast(pl.Float64, strict=False), col(k))), _ID)
        self.styles = assign_styles(groups[_ID], earlier)
        self._series = {row[_ID]: Series(group_label(row, keys), self.styles[row[_ID]]) for row in groups.to_dicts()}

    def _floors_of(self, table: pl.DataFrame) -> list[str]:
        if "floor" not in table:
            return [""] * len(table)
        return [self._labels.get(key, name or "") for name, key in table["floor", "floor_hash"].rows()]

    def _grouped(self, table: pl.DataFrame, *columns: str) -> pl.DataFrame:
        return table.with_columns(self._id.alias(_ID)).select(*columns, series=_ID)

    def overall(self, names: FigureNames) -> Iterator[tuple[str, str]]:
        summary, comparisons = self._tables["summary"], self._tables["comparisons"]
        decisions = self._grouped(summary, "decisions")
        kinds = self._grouped(self._tables["mistake_kinds"], "cause", "errors")
        series = [self._series[group] for group in decisions["series"]]
        shown = comparisons.filter(col("floor").is_null() | col("floor_hash").is_in(names.in_full))
        for suffix, width in _WIDTHS.items():
            yield f"win_rates{suffix}", charts.win_rate_chart(summary, self._floors_of(summary), series, width)
            if "mistakes_by_cause" in names.overall:
                yield f"mistakes_by_cause{suffix}", charts.mistake_chart(kinds, decisions, self._series, width)
            if "comparisons" in names.overall:
                yield f"comparisons{suffix}", charts.forest_plot(shown, self._floors_of(shown), width)

    def value_charts(self, names: FigureNames) -> Iterator[tuple[str, str]]:
        episodes = self._grouped(self._corpus.episodes, "episode", "floor_hash", "outcome")
        curves = value_curves(episodes.filter(col("floor_hash").is_in(names.in_full)), self._corpus.scan("decisions"))
        optima = self._corpus.scan("floors").select("floor_hash", "optimum", "exact").collect()
        for key, optimum, exact in optima.rows():
            if key in names.in_full and key in names.played:
                on_floor = curves.filter(floor_hash=key)
                parts = on_floor.partition_by("series", as_dict=True)
                groups = {s: distinct_curves(parts[group,]) for group, s in self._series.items() if (group,) in parts}
                for suffix, width in _WIDTHS.items():
                    drawn = value_chart(groups, optimum, exact and on_floor["exact"].all(), width)
                    yield f"{names.files[key]}.values{suffix}", drawn

    def maps(self, names: FigureNames, floors: Mapping[str, Floor]) -> Iterator[tuple[str, str, bool]]:
        """Each map's name and SVG, and whether its floor gets all figures."""
        steps = self._corpus.scan("routes").select("floor_hash", *Position._fields).collect().rows_by_key("floor_hash")
        points = self._corpus.scan("loss_points").select("episode", *Position._fields).collect()
        lost = self._grouped(self._corpus.episodes, "episode", "floor_hash").join(points, on="episode")
        losses = defaultdict[tuple[str, str], Counter[Position]](Counter)
        for _, key, group, *at in lost.rows():
            losses[key, group][Position(*at)] += 1
        for key, name in names.files.items():
            route = [Position(*at) for at in steps.get(key, ())]
            yield f"{name}.route", maps.route_map(floors[key], route), key in names.in_full
            if key in names.played:
                groups = {s: losses[key, group] for group, s in self._series.items() if (key, group) in losses}
                yield f"{name}.losses", maps.loss_map(floors[key], groups), key in names.in_full


def episode_figure(episode: pl.DataFrame, decisions: pl.DataFrame, path: Path) -> bytes:
    """One episode's value curve for an .svg or .pdf file, at column width if it is named like `a.column.pdf`."""
    if path.suffix.lower() not in (".svg", ".pdf"):
        raise InputError(f"{path}: a figure's name must end in .svg or .pdf")
    optimum, upper_bound = decisions["value_before", "value_before_max"].row(0) if len(decisions) else (None, 0)
    curves = value_curves(episode.select("episode", "outcome"), decisions.lazy())
    groups = {Series(episode["agent"][0] or "unnamed", 0): distinct_curves(curves)}
    exact = (optimum or 0) == upper_bound and curves["exact"].all()
    svg = value_chart(groups, optimum, exact, COLUMN if path.stem.endswith(".column") else PAGE)
    return as_pdf(svg) if path.suffix.lower() == ".pdf" else svg.encode()
