"""The arguments that several commands share, and the code that acts on them."""

from pathlib import Path
from typing import Annotated

import typer

from mota_core.cli.console import show
from mota_core.formats.engine_file import read_engine, with_engine
from mota_core.formats.floors.load import load_floor
from mota_core.game.floor import Floor
from mota_core.game.limits import check_floor

FloorPath = Annotated[Path, typer.Argument(metavar="FLOOR", help="A floor file, or a mota-js project folder.")]
StartHp = Annotated[int | None, typer.Option("--hp", help="Start with this HP instead.")]
MaxStates = Annotated[
    int, typer.Option(min=1, help="The most states to search. If more are needed, the answer is a range.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Floors = Annotated[Path | None, typer.Option(help="A folder of floors, for a log without a map. By default, floors.")]
UseFloorFiles = Annotated[
    bool, typer.Option("--use-floor-files", help="Judge on today's floor file, not on the log's own map.")
]
EpisodeId = Annotated[str | None, typer.Option("--episode", help="Which episode, if the log holds several.")]
EnginePath = Annotated[
    Path | None,
    typer.Option("--engine", metavar="FILE.py", help="A file whose function `damage` replaces the formula."),
]
Show = Annotated[str, typer.Option("--show", help="The parts of a state's text, such as costs or map+lookahead.")]
Rules = Annotated[str, typer.Option(help="For a tower: game, thesis, or thesis,SWITCH=0,SWITCH=1.")]
GoalFloor = Annotated[str | None, typer.Option("--goal", help="For a tower: reaching this floor wins.")]
Ending = Annotated[str | None, typer.Option(help="For a tower: only the ending on this floor wins.")]


def floors_folder(given: Path | None) -> Path | None:
    """The folder that the user named, or else `floors` if there is such a folder."""
    default = Path("floors")
    return given or (default if default.is_dir() else None)


def warn_of_other_rules(outputs: Path, engine: Path | None, consequence: str) -> None:
    from mota_core.analysis.manifest import other_rules

    if sentence := other_rules(outputs, read_engine(engine)):
        show(f"note: {sentence} {consequence}", to_stderr=True)


def show_problem(source: str, code: str, message: str, to_stderr: bool = False) -> None:
    show(f"caveat: {source}: {message}" if code == "caveat" else f"problem: {message}", to_stderr)


def show_caveats(floor: Floor) -> None:
    for caveat in floor.caveats:
        show_problem(floor.name, "caveat", caveat, to_stderr=True)  # stdout may have to be valid JSON


def open_floor(
    path: Path,
    hp: int | None = None,
    rules: str = "game",
    goal: str | None = None,
    engine: Path | None = None,
    ending: str | None = None,
) -> Floor:
    """Load a floor, print its caveats, and apply `--hp`."""
    floor = with_engine(load_floor(path, rules, goal, ending=ending), engine)
    show_caveats(floor)
    return floor if hp is None else check_floor(floor.with_hp(hp))
