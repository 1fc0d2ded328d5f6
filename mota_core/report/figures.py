"""Every figure of a run, as SVG text by file name."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from mota_core.analysis.outputs import scan_table
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.pieces import Position
from mota_core.report import charts, maps
from mota_core.report.svg import as_pdf
from mota_core.report.wording import in_words


def safe_name(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)[:50]


def file_names(floors: pl.DataFrame) -> dict[str, str]:
    """For each floor's hash, its name as far as any file system takes it and no other floor has it."""
    safe = {key: safe_name(name) for key, name in floors["floor_hash", "floor"].rows()}
    counts = Counter(name.casefold() for name in safe.values())
    return {key: name if name and counts[name.casefold()] == 1 else f"{name}-{key[:8]}" for key, name in safe.items()}


def _positions(table: pl.DataFrame) -> dict[str, list[Position]]:
    rows = table["floor_hash", "level", "x", "y"].rows_by_key("floor_hash")
    return {key: [Position(*at) for at in places] for key, places in rows.items()}


def draw_figures(outputs: Path, floors: Mapping[str, Floor], summary: pl.DataFrame) -> dict[str, str]:
    listed, episodes, routes, losses = (
        scan_table(outputs, name).collect() for name in ("floors", "episodes", "routes", "loss_points")
    )
    curves = charts.value_curves(episodes, scan_table(outputs, "decisions")).partition_by("floor_hash", as_dict=True)
    steps, lost_at = _positions(routes), _positions(losses)
    groups = in_words(summary[:, : summary.columns.index("episodes")])
    figures = {"win_rates": charts.win_rate_chart(summary, [" · ".join(filter(None, row)) for row in groups.rows])}
    names = file_names(listed)
    for key, name, optimum, exact in listed["floor_hash", "floor", "optimum", "exact"].rows():
        best = f"{'optimal' if exact else 'best known'} route, {optimum} HP"
        verdict = best if optimum else "no win exists" if exact else "no win is known"
        figures[f"{names[key]}.route"] = maps.route_map(floors[key], f"{name}: {verdict}", steps.get(key, ()))
        if (key,) in curves:
            figures[f"{names[key]}.values"] = charts.value_chart(name, optimum, exact, curves[key,])
            heading = f"{name}: where games were lost"
            figures[f"{names[key]}.losses"] = maps.loss_map(floors[key], heading, Counter(lost_at.get(key, ())))
    return figures


def save_episode_figure(episode: pl.DataFrame, decisions: pl.DataFrame, path: Path) -> None:
    if path.suffix.lower() not in (".svg", ".pdf"):
        raise InputError(f"{path}: a figure's name must end in .svg or .pdf")
    optimum, most = decisions["value_before", "value_before_max"].row(0) if len(decisions) else (None, 0)
    svg = charts.value_chart(
        episode["episode"][0], optimum, optimum == most, charts.value_curves(episode, decisions.lazy())
    )
    path.write_bytes(as_pdf(svg) if path.suffix.lower() == ".pdf" else svg.encode())
