"""`mota positions` and `mota score`."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mota_core.agents.shown import USUAL
from mota_core.cli.console import show, show_json, show_table
from mota_core.cli.options import (
    AsJson,
    Ending,
    EnginePath,
    Floors,
    GoalFloor,
    Rules,
    Seed,
    Show,
    floors_folder,
    show_caveats,
    warn_of_other_rules,
)
from mota_core.cli.overwriting import Force, check_replaceable, is_table_of
from mota_core.formats.engine_file import read_engine, with_engine
from mota_core.formats.floors.load import load_floors
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import PIPELINE_BUDGET
from mota_core.game.wording import counted

if TYPE_CHECKING:
    from mota_core.agents.positions.find import JudgedStates, Tally

_NAMES_SHOWN = 5
_CODES = "missing", "illegal", "duplicate", "unknown", "unreadable"
_EXAMPLES = 3


def positions(
    sources: Annotated[list[Path], typer.Argument(help="Floors, towers, folders of them, or outputs folders.")],
    out: Annotated[Path, typer.Option(help="The Parquet file to write.")] = Path("positions.parquet"),
    limit: Annotated[
        int, typer.Option(min=1, help="The most positions of one floor. Past it, they are sampled.")
    ] = 1000,
    seed: Seed = 0,
    shares: Annotated[str, typer.Option(help="The percentages of floors for train, validation and test.")] = "80,10,10",
    keep_trivial: Annotated[
        bool, typer.Option("--keep-trivial", help="Also write the states in which winning at once is best.")
    ] = False,
    parts: Show = USUAL,
    rules: Rules = "game",
    goal: GoalFloor = None,
    ending: Ending = None,
    floors: Floors = None,
    episodes: Annotated[Path | None, typer.Option(help="The logs, if an outputs folder has lost its floors.")] = None,
    max_states: Annotated[int, typer.Option(min=1, help="The most states of one search on a floor.")] = PIPELINE_BUDGET,
    force: Force = False,
    engine: EnginePath = None,
    as_json: AsJson = False,
) -> None:
    """Write the critical states of floors or of judged episodes, with the exact value of each option."""
    from mota_core.agents.positions.find import Selection, Tally, critical_on_floor, floor_rows
    from mota_core.agents.positions.table import SPLITS, read_shares, write_positions
    from mota_core.pipeline.files import atomically

    percentages, tally, formula = read_shares(shares), Tally(), read_engine(engine)
    wanted = Selection(limit, seed, percentages, keep_trivial, parts)
    _check_out(out, force)
    by_hash, searched, judged = dict[str, Floor](), set[str](), list["JudgedStates"]()
    for source in {os.path.realpath(source): source for source in sources}.values():
        if (source / "episodes.parquet").is_file():
            judged.append(_open_outputs(source, floors_folder(floors), episodes, by_hash))
            warn_of_other_rules(source, engine, "The values of its positions are as they were judged then.")
        else:
            for floor in load_floors(source, rules, goal, ending):
                show_caveats(floor)
                searched.add(by_hash.setdefault(floor.hash, floor).hash)

    def rows() -> Iterator[list[dict[str, Any]]]:
        for floor_hash, floor in sorted(by_hash.items(), key=lambda item: (item[1].name, item[0])):
            floor = with_engine(floor, formula)
            finds = [outputs.on(floor, wanted) for outputs in judged]
            finds += [critical_on_floor(floor, wanted, max_states)] if floor_hash in searched else []
            yield floor_rows(floor, finds, wanted, tally)

    with atomically(out) as file:
        write_positions(file, rows(), {"limit": str(limit), "seed": str(seed), "shares": str(percentages)})
    if as_json:
        by_split = {name: {split: vars(tally)[name][split] for split in SPLITS} for name in ("floors", "positions")}
        show_json(vars(tally) | by_split)
    else:
        _show_tally(tally, out, limit)


def _check_out(out: Path, force: bool) -> None:
    from mota_core.agents.positions.table import SCHEMA
    from mota_core.analysis.tables import TABLES

    if out.stem in TABLES and (out.parent / "episodes.parquet").is_file():
        raise InputError(f"{out} is a table of a run; choose another name")
    check_replaceable(out, force, is_table_of(list(SCHEMA), "format_version", "limit", "seed", "shares"))


def _open_outputs(outputs: Path, floors: Path | None, logs: Path | None, by_hash: dict[str, Floor]) -> "JudgedStates":
    """Also adds the floors of its episodes to `by_hash`."""
    from msgspec.structs import replace

    from mota_core.agents.positions.find import JudgedStates
    from mota_core.cli.stored_floor import candidate_floors, find_floor

    judged, stored = JudgedStates(outputs), {floor.hash: floor for floor in candidate_floors("", outputs, None, None)}
    for about in judged.floors:
        floor = stored.get(about["floor_hash"]) or find_floor(about, outputs, floors, logs)
        by_hash.setdefault(about["floor_hash"], replace(floor, name=about["floor"]))
    return judged


def _named(floors: list[str]) -> str:
    more = f" and {len(floors) - _NAMES_SHOWN} more" if len(floors) > _NAMES_SHOWN else ""
    return ", ".join(floors[:_NAMES_SHOWN]) + more


def _show_tally(tally: "Tally", out: Path, limit: int) -> None:
    from mota_core.agents.positions.table import SPLITS

    duplicates, not_exact = counted(tally.duplicates, "duplicate"), counted(tally.not_exact, "state")
    show(f"{out}: {counted(tally.positions.total(), 'position')} of {counted(tally.floors.total(), 'floor')}\n")
    show_table(["split", "floors", "positions"], ([s, tally.floors[s], tally.positions[s]] for s in SPLITS))
    show(f"\nLeft out: {duplicates}, and {not_exact} without exact values.")
    if tally.trivial:
        show(f"Also {tally.trivial} in which winning at once is best; --keep-trivial keeps those.")
    if tally.not_exact_floors:
        show(f"Not exact, and what follows such a state may be missing too: {_named(tally.not_exact_floors)}.")
    if tally.sampled_floors:
        show(
            f"Sampled for --limit {limit}, which left out at least {tally.over_limit}: {_named(tally.sampled_floors)}."
        )
    if tally.floors_without_positions:
        show(f"No positions: {_named(tally.floors_without_positions)}.")


def score(
    positions: Annotated[Path, typer.Argument(help="A file from `mota positions`.")],
    answers: Annotated[Path, typer.Argument(help="JSON Lines, JSON, CSV or Parquet, or a log of Inspect.")],
    split: Annotated[str | None, typer.Option(help="Score only this split: train, validation or test.")] = None,
    column: Annotated[str, typer.Option(help="The column or key that holds the answers.")] = "answer",
    as_json: AsJson = False,
) -> None:
    """Score answers to positions: accuracy, regret and wins thrown away, by split, beside baselines."""
    from mota_core.agents.positions.scoring import score_answers
    from mota_core.agents.positions.table import read_positions
    from mota_core.formats.answers import read_answers

    scores = score_answers(read_positions(positions, split), read_answers(answers, column), split)
    rows, counts = scores.splits, Counter(problem.code for problem in scores.problems)
    if as_json:
        show_json(
            {
                "splits": rows,
                "baselines": scores.baselines,
                "counts": {code: counts[code] for code in _CODES} | {"other_splits": scores.other_splits},
                "problems": [problem._asdict() for problem in scores.problems],
                "positions": [row._asdict() for row in scores.positions],
            }
        )
        return
    for table in rows, [row for row in scores.baselines if row["split"] == "all"]:
        rounded = ([round(cell, 3) if isinstance(cell, float) else cell for cell in row.values()] for row in table)
        show_table([name.removeprefix("accuracy_").replace("_", " ") for name in table[0]], rounded)
        show("")
    show("From low to high is the accuracy's 95 % interval, with the floor as the unit. It needs two floors.")
    show("Answers: " + ", ".join(f"{counts[code]} {code}" for code in _CODES) + ".")
    if counts["missing"] or counts["illegal"]:
        show("A missing or illegal answer counts as a win thrown away.")
    if scores.other_splits:
        show(f"Not scored: {counted(scores.other_splits, 'answer')} to positions of other splits.")
    for code in _CODES:
        for problem in [problem for problem in scores.problems if problem.code == code][:_EXAMPLES]:
            show(": ".join(filter(None, [code, problem.place, problem.message])))
    if any(count > _EXAMPLES for count in counts.values()):
        show("--json lists them all.")
