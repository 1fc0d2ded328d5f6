"""`mota explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mota_core.cli.console import show, show_json
from mota_core.cli.explain_text import describe_mistake, least_regret, show_turns, verdict
from mota_core.cli.options import (
    AsJson,
    Ending,
    EnginePath,
    EpisodeId,
    Floors,
    GoalFloor,
    UseFloorFiles,
    floors_folder,
    show_problem,
    warn_of_other_rules,
)
from mota_core.cli.overwriting import Force, write_files
from mota_core.formats.engine_file import read_engine
from mota_core.formats.sources import LOG_SUFFIXES
from mota_core.game.errors import InputError

if TYPE_CHECKING:
    from mota_core.analysis.single import Judged


def explain(
    episode: Annotated[str, typer.Argument(help="An episode's id in the outputs, or the path of a log.")],
    outputs: Annotated[Path, typer.Option(help="The outputs of a run.")] = Path("outputs"),
    floors: Floors = None,
    episode_id: EpisodeId = None,
    figure: Annotated[Path | None, typer.Option(help="Also draw the value curve into this .svg or .pdf file.")] = None,
    use_floor_files: UseFloorFiles = False,
    results: Annotated[Path | None, typer.Option(help="A folder of result files, which give a tower's rules.")] = None,
    rules: Annotated[str | None, typer.Option(help="For a tower: the rules to try first.")] = None,
    goal: GoalFloor = None,
    ending: Ending = None,
    unfolded: Annotated[bool, typer.Option("--all", help="Show every pickup, and the turns after the loss.")] = False,
    engine: EnginePath = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Say how an episode went, and for each mistake, why it was one and what should have been played."""
    from mota_core.analysis.single import Lookup, judge_log, read_judgement

    is_log = Path(episode).is_file() or episode.lower().endswith((*LOG_SUFFIXES, ".gz"))
    if is_log:
        lookup = Lookup(floors_folder(floors), results, use_floor_files, rules, goal, read_engine(engine), ending)
        judged = judge_log(Path(episode), lookup, episode_id)
    elif use_floor_files or results or rules or goal or ending:
        raise InputError("--use-floor-files, --results, --rules, --goal and --ending need the path of a log, not an id")
    else:
        judged = read_judgement(outputs, episode)
        warn_of_other_rules(outputs, engine, "What follows is as it was judged then.")
    rows = judged.rows
    if figure:
        from mota_core.report.figures.of_run import episode_figure

        write_files({figure: episode_figure(rows.episodes, rows.decisions, figure)}, force)
    if as_json:
        tables = {name: table.to_dicts() for name, table in rows._asdict().items()}
        about = tables.pop("episodes")[0]
        show_json(
            {"episode": about, "optimum": judged.optimum.low or None, "upper_bound": judged.optimum.high} | tables
        )
    else:
        _show_text(judged, unfolded)


def _show_text(judged: "Judged", unfolded: bool) -> None:
    about, turns = judged.rows.episodes.row(0, named=True), judged.rows.decisions.to_dicts()
    show("\n".join(verdict(about, turns, judged.optimum.low, judged.optimum.high)))
    for problem in judged.rows.problems["source", "code", "message"].rows():
        show_problem(*problem)
    for turn in filter(least_regret, turns):
        show("\n".join(["", *describe_mistake(judged.rows, turn, unfolded)]))
    show_turns(turns, about["first_lost_turn"], unfolded)
