"""`mota explore`."""

from pathlib import Path
from typing import Annotated

import typer

import mota_core
from mota_core.cli.console import show, show_json
from mota_core.cli.options import AsJson, EnginePath, FloorPath, MaxStates, StartHp, open_floor
from mota_core.cli.overwriting import Force, check_replaceable
from mota_core.game.limits import SOLVE_BUDGET


def explore(
    path: FloorPath,
    out: Annotated[Path, typer.Option(help="The HTML page to write.")],
    hp: StartHp = None,
    max_steps: Annotated[int, typer.Option(min=1, max=20_000, help="How many first steps the page holds.")] = 1_000,
    max_states: MaxStates = SOLVE_BUDGET,
    force: Force = False,
    engine: EnginePath = None,
    as_json: AsJson = False,
) -> None:
    """Write a page that steps through the thesis's search, as published and as corrected."""
    check_replaceable(out, force, lambda page: b"<title>mota-core search</title>" in page.read_bytes())
    page = mota_core.explore(open_floor(path, hp, engine=engine), max_steps=max_steps, max_states=max_states)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(page, encoding="utf-8")
    if as_json:
        show_json({"file": str(out)})
    else:
        show(f"Wrote {out}.")
