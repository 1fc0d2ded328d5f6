"""`mota verify`."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mota_core.cli.console import show, show_json
from mota_core.cli.options import AsJson, EnginePath, Seed
from mota_core.formats.engine_file import read_engine, with_engine
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.wording import counted

if TYPE_CHECKING:
    from mota_core.analysis.manifest import Manifest

_Moved = Annotated[Path | None, typer.Option(help="Where these inputs are now, if they were moved.")]
_FAULTS_SHOWN = 10


def verify(
    outputs: Annotated[Path, typer.Argument(help="The outputs folder of a run.")] = Path("outputs"),
    episodes: _Moved = None,
    floors: _Moved = None,
    results: _Moved = None,
    engine: EnginePath = None,
    sample: Annotated[int, typer.Option(min=0, help="How many values to derive again.")] = 50,
    seed: Seed = 0,
    max_states: Annotated[int, typer.Option(min=1, help="A value that needs more states is passed over.")] = 50_000,
    as_json: AsJson = False,
) -> None:
    """Check that outputs are whole, that their inputs and rules are today's, and that a sample of values is right."""
    from mota_core.analysis.manifest import MANIFEST, file_hashes, mark_of_use, other_rules, read_manifest
    from mota_core.analysis.rederive import rederive
    from mota_core.cli.stored_floor import find_floor

    if not (manifest := read_manifest(outputs)):
        raise InputError(f"{outputs} has no {MANIFEST}; run the workflow again to get one", "unreadable")
    moved = {"episodes": episodes, "floors": floors, "results": results, "engine": engine}
    recorded = {
        key: Path(os.path.normpath(outputs.resolve() / at)) for key in moved if (at := manifest.config.get(key))
    }
    roots = recorded | {key: path.absolute() for key, path in moved.items() if path}
    present = dict(zip(manifest.outputs, file_hashes(outputs / name for name in manifest.outputs), strict=True))
    faults = {"outputs": list(_differences(manifest.outputs, present)), "inputs": [], "rules": [], "values": []}
    faults["inputs"] += _changed_inputs(manifest, roots, outputs)

    agreeing = too_large = 0
    if "engine" in roots and not engine and not mark_of_use(roots["engine"]).exists():
        cause = "is missing, was edited, or was never run on this machine"
        faults["rules"].append(f"the engine {roots['engine']} {cause}; if you trust it, name it with --engine")
    else:
        formula = read_engine(roots.get("engine"))
        faults["rules"] += filter(None, [other_rules(outputs, formula)])

        def floor_of(about: dict[str, Any]) -> Floor:
            return with_engine(find_floor(about, outputs, roots.get("floors"), roots.get("episodes")), formula)

        try:
            agreeing, too_large, faults["values"] = rederive(outputs, floor_of, sample, seed, max_states)
        except InputError as error:
            faults["values"].append(f"none could be derived again: {error}")

    holds = not any(faults.values())
    if as_json:
        show_json({"run_id": manifest.run_id, "holds": holds, "agreeing": agreeing, "too_large": too_large} | faults)
    else:
        passed_over = f"; {too_large} more were too large for --max-states" if too_large else ""
        fine = {
            "outputs": f"{counted(len(present), 'file')}, as the run wrote them",
            "inputs": f"{counted(sum(map(len, manifest.inputs.values())), 'file')}, as the run read them",
            "rules": "the same as today's",
            "values": f"{agreeing} derived again without pruning, and all agree{passed_over}"
            if agreeing
            else f"none was derived again{passed_over}",
        }
        for part, found in faults.items():
            more = [f"... and {len(found) - _FAULTS_SHOWN} more; --json lists them all"] * (len(found) > _FAULTS_SHOWN)
            show("\n".join(f"{part}: {line}" for line in found[:_FAULTS_SHOWN] + more or [fine[part]]))
        show(f"Run {manifest.run_id} {'holds' if holds else 'does not hold'}.")
    raise typer.Exit(int(not holds))


def _differences(recorded: Mapping[str, str], present: Mapping[str, str]) -> Iterator[str]:
    for name in sorted({*recorded, *present}):
        if recorded.get(name) != present.get(name):
            yield f"{name} {'is new' if name not in recorded else 'differs' if present.get(name) else 'is missing'}"


def _changed_inputs(manifest: "Manifest", roots: Mapping[str, Path], outputs: Path) -> Iterator[str]:
    """The engine's files count by what they do, among the rules."""
    from mota_core.analysis.input_files import by_name, find_inputs
    from mota_core.analysis.manifest import file_hashes

    for key in "episodes", "floors", "results":
        if key in roots and not roots[key].exists():
            yield f"{roots[key]} is missing; if it was moved, give --{key}"
        elif key in roots:
            paths = by_name(roots[key], find_inputs(key, roots[key], outputs))
            present = dict(zip(paths, file_hashes(Path(os.fsdecode(path)) for path in paths.values()), strict=True))
            yield from (f"in the {key}, {line}" for line in _differences(manifest.inputs.get(key, {}), present))
