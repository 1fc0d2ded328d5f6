"""`mota explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mota_core.cli.console import show, show_table
from mota_core.cli.options import EpisodeId, Floors, GoalFloor, UseFloorFiles, floors_folder, show_problem
from mota_core.game.errors import InputError
from mota_core.game.pieces import Position
from mota_core.wording import describe_bracket

if TYPE_CHECKING:
    from mota_core.analysis.judgement import Judgement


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
) -> None:
    """Print an episode's values, its costly turns and what should have been played."""
    from mota_core.analysis.single import Lookup, judge_log, read_judgement

    is_log = Path(episode).is_file() or episode.lower().endswith((".json", ".jsonl", ".gz"))
    if is_log:
        lookup = Lookup(floors_folder(floors), results, use_floor_files, rules, goal)
        judgement = judge_log(Path(episode), lookup, episode_id)
    elif use_floor_files or results or rules or goal:
        raise InputError("--use-floor-files, --results, --rules and --goal need the path of a log, not an episode's id")
    else:
        judgement = read_judgement(outputs, episode)
    about, turns = judgement.episodes.row(0, named=True), judgement.decisions.to_dicts()
    agent = f" by {about['agent']}" if about["agent"] else ""
    show(f"{about['episode']}{agent} on {about['floor']}: {about['outcome']} with {about['final_hp']} HP")
    if about["interrupted"]:
        show("interrupted: the run was cut off before it was decided, so win rates leave it out")
    if about["rules"]:
        show(f"rules: {about['rules']}; highest floor: {about['highest_floor']}; ending: {about['ending'] or 'none'}")
    if about["loss_reason"]:
        show(f"proven lost after turn {about['first_lost_turn']}: {about['loss_reason']}")
    for problem in judgement.problems["source", "code", "message"].rows():
        show_problem(*problem)
    show()
    rows = (
        [t["turn"], t["actor"], _action(t), t["hp_after"], _value_after(t), t["regret"] or None, _stakes(t)]
        for t in turns
    )
    show_table(["turn", "actor", "action", "HP", "value", "regret", "stakes"], rows)
    _show_costly_turns(judgement, turns)
    if figure:
        from mota_core.report.figures import save_episode_figure

        save_episode_figure(judgement.episodes, judgement.decisions, figure)


def _action(row: dict[str, Any]) -> str:
    choice = f" ({row['choice']})" if row["choice"] else ""
    at = f" at {Position(row['level'], row['x'], row['y'])}" if row["x"] is not None else ""
    return f"{row['kind']} {row['target']}{choice}{at}"


def _value_after(turn: dict[str, Any]) -> str:
    return describe_bracket(turn["value_after"], turn["value_after_max"])


def _stakes(turn: dict[str, Any]) -> str:
    return (
        "LOST HERE" if turn["is_loss_point"] else "forced" if turn["forced"] else "critical" if turn["critical"] else ""
    )


def _show_costly_turns(judgement: "Judgement", turns: list[dict[str, Any]]) -> None:
    costly = [turn for turn in turns if turn["value_after_max"] < (turn["value_before"] or 0)]
    for turn in costly:
        before = describe_bracket(turn["value_before"], turn["value_before_max"])
        show(f"\nTurn {turn['turn']}: {_action(turn)} took the value {before} -> {_value_after(turn)}.")
        options = judgement.options.filter(turn=turn["turn"], value=turn["best_value"] or 0).to_dicts()
        show(f"  Best: {'; '.join(map(_action, options))}, worth {turn['best_value']}.")
    about = judgement.episodes.row(0, named=True)
    if about["first_lost_turn"] == 0:
        show("\nThe floor had no win from the start.")
    elif about["loss_turn"] is None and any(not turn["exact"] for turn in turns):
        won, lost = (
            about[key] if about[key] is not None else "none" for key in ("last_winnable_turn", "first_lost_turn")
        )
        show(f"\nSome values are unknown. Last turn proven winnable: {won}. First proven lost: {lost}.")
    elif not costly:
        show("\nNo turn cost anything.")
