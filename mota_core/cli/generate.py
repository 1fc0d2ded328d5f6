"""`mota generate`."""

from pathlib import Path
from typing import Annotated

import typer

import mota_core
from mota_core.cli.console import show_json, show_table
from mota_core.cli.options import AsJson, EnginePath, Seed
from mota_core.cli.overwriting import Force, write_files


def generate(
    out: Annotated[Path, typer.Option(help="The folder for the floors.")],
    count: Annotated[int, typer.Option(min=0, help="How many floors.")] = 1,
    seed: Seed = 0,
    tight: Annotated[
        bool, typer.Option("--tight", help="Change each floor until it meets the design targets.")
    ] = False,
    force: Force = False,
    engine: EnginePath = None,
    as_json: AsJson = False,
) -> None:
    """Write nine-room floors in the numeric format."""
    from mota_core.design.convert import floor_file

    out.mkdir(parents=True, exist_ok=True)
    rows, contents = [], {}
    for floor, optimum in mota_core.generate(count, seed, tight=tight, engine=engine):
        target = out / f"{floor.name}.txt"
        contents[target], _ = floor_file(floor, target)
        rows.append({"floor": floor.name, "file": target.name, "start_hp": floor.hero.hp, "optimum": optimum})
    write_files(contents, force)
    if as_json:
        show_json(rows)
    else:
        show_table(["file", "start HP", "optimum"], ([row["file"], row["start_hp"], row["optimum"]] for row in rows))
