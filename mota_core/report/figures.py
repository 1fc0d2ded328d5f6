"""Every figure of a run, as SVG text by file name."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import polars as pl

from mota_core.analysis.outputs import scan_table
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.pieces import Position
from mota_core.report import charts, maps
from mota_core.report.filenames import floor_file_names
from mota_core.report.readable import as_text
from mota_core.report.svg import as_pdf


def _positions(table: pl.DataFrame) -> dict[str, list[Position]]:
    """The tiles that the table's rows act on, by floor hash."""
    rows = table["floor_hash", "level", "x", "y"].rows_by_key("floor_hash")
    return {key: [Position(*at) for at in places] for key, places in rows.items()}


class Figures(NamedTuple):
    svgs: dict[str, str]  # by file name
    for_print: list[str]  # those that also become a PDF


def draw_figures(outputs: Path, floors: Mapping[str, Floor], summary: pl.DataFrame, figure_floors: int) -> Figures:
    """Charts and PDFs are slow to make, so all but the `figure_floors` most played floors get only maps, as SVG."""
    listed, episodes, routes, losses = (
        scan_table(outputs, name).collect() for name in ("floors", "episodes", "routes", "loss_points")
    )
    curves = charts.value_curves(episodes, scan_table(outputs, "decisions")).partition_by("floor_hash", as_dict=True)
    steps, lost_at = _positions(routes), _positions(losses)
    groups = as_text(summary[:, : summary.columns.index("episodes")])
    figures = {"win_rates": charts.win_rate_chart(summary, [" · ".join(filter(None, row)) for row in groups.rows])}
    names, played = floor_file_names(listed), Counter(episodes["floor_hash"])
    chosen = set(sorted(names, key=lambda key: -played[key])[:figure_floors])
    plain = {f"{names[key]}.{kind}" for key in names.keys() - chosen for kind in ("route", "losses")}
    for key, name, optimum, exact in listed["floor_hash", "floor", "optimum", "exact"].rows():
        best = f"{'optimal' if exact else 'best known'} route, {optimum} HP"
        verdict = best if optimum else "no win exists" if exact else "no win is known"
        figures[f"{names[key]}.route"] = maps.route_map(floors[key], f"{name}: {verdict}", steps.get(key, ()))
        if (key,) in curves:
            if key in chosen:
                figures[f"{names[key]}.values"] = charts.value_chart(name, optimum, exact, curves[key,])
            heading = f"{name}: where games were lost"
            figures[f"{names[key]}.losses"] = maps.loss_map(floors[key], heading, Counter(lost_at.get(key, ())))
    return Figures(figures, [name for name in figures if name not in plain])


def save_episode_figure(episode: pl.DataFrame, decisions: pl.DataFrame, path: Path) -> None:
    """Draw one episode's value curve into an .svg or .pdf file."""
    if path.suffix.lower() not in (".svg", ".pdf"):
        raise InputError(f"{path}: a figure's name must end in .svg or .pdf")
    optimum, upper_bound = decisions["value_before", "value_before_max"].row(0) if len(decisions) else (None, 0)
    svg = charts.value_chart(
        episode["episode"][0], optimum, optimum == upper_bound, charts.value_curves(episode, decisions.lazy())
    )
    path.write_bytes(as_pdf(svg) if path.suffix.lower() == ".pdf" else svg.encode())
