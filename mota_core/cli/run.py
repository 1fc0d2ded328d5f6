"""`mota run`."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated

import psutil
import typer

from mota_core.cli.options import Ending, EnginePath, GoalFloor
from mota_core.jit.cache_folder import user_cache
from mota_core.jit.fingerprint import PACKAGE
from mota_core.pipeline import files
from mota_core.pipeline.config import ROOT, defaults, has_braces
from mota_core.pipeline.progress import say

_DRY_RUN = {"-n", "-np", "-pn", "--dry-run", "--dryrun"}
_ASK_FOR_OUTPUT = {*_DRY_RUN, "-p", "--printshellcmds", "--verbose"}


def run(
    context: typer.Context,
    episodes: Annotated[Path, typer.Option(help="A folder (searched recursively), a log or a zip.")],
    outputs: Annotated[Path, typer.Option(help="The folder for the tables.")],
    floors: Annotated[Path | None, typer.Option(help="A folder of floor files.")] = None,
    results: Annotated[Path | None, typer.Option(help="A folder of result files, which name the conditions.")] = None,
    cores: Annotated[int | None, typer.Option(min=1, help="By default, all.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 if `problems` has a row.")] = False,
    use_floor_files: Annotated[
        bool, typer.Option("--use-floor-files", help="Judge on today's floor files, not on the logs' own maps.")
    ] = False,
    max_states: Annotated[int | None, typer.Option(min=1, help="The budget of one search.")] = None,
    rules: Annotated[str | None, typer.Option(help="For towers: game, thesis, or thesis,SWITCH=0.")] = None,
    goal: GoalFloor = None,
    ending: Ending = None,
    engine: EnginePath = None,
    group_by: Annotated[
        str | None, typer.Option(help="Some of floor,agent,condition,arm, or keys of metadata or settings.")
    ] = None,
    compare: Annotated[str | None, typer.Option(help="The key whose values are compared, such as condition.")] = None,
    pair_by: Annotated[str | None, typer.Option(help="The keys that pair episodes. By default floor,rep.")] = None,
    within: Annotated[str | None, typer.Option(help="Also compare within each value of this key.")] = None,
    baseline: Annotated[str | None, typer.Option(help="Compare every other value with this one.")] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Compare only these episodes. Repeat it, or write !=.")
    ] = None,
    detect: Annotated[float | None, typer.Option(help="The difference to plan more games for. By default 0.2.")] = None,
    figure_floors: Annotated[int | None, typer.Option(min=0, help="How many floors get all their figures.")] = None,
    floor_pdfs: Annotated[bool, typer.Option("--floor-pdfs", help="Write the floors' figures for print too.")] = False,
) -> None:
    """Judge episodes and write the tables. Arguments after `--` go to Snakemake."""
    from mota_core.pipeline.plan import usable_cpus
    from mota_core.pipeline.records import Published

    paths = {"episodes": episodes, "outputs": outputs, "floors": floors, "results": results, "engine": engine}
    # Every key is given, so that a clone's config.yaml has no say in a run from another folder.
    config: dict[str, object] = defaults() | {
        key: path and str(path.expanduser().absolute()) for key, path in paths.items()
    }
    given = {
        "use_floor_files": use_floor_files,
        "max_states": max_states,
        "group_by": group_by,
        "compare": compare,
        "within": within,
        "baseline": baseline,
        "where": where,
        "detect": detect,
        "rules": rules,
        "goal": goal,
        "ending": ending,
        "figure_floors": figure_floors,
        "floor_pdfs": floor_pdfs,
    }
    config |= {key: value for key, value in given.items() if value not in (None, "")}
    if pair_by is not None:  # empty means no pairs
        config["pair_by"] = pair_by
    folder = outputs.expanduser().absolute() / files.WORK
    # Snakemake keeps its own files where it runs. It can name a folder with braces only from inside.
    elsewhere = _DRY_RUN & set(context.args) and not has_braces(folder)
    if not elsewhere:
        folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() if elsewhere else nullcontext(str(folder)) as directory,
        # A file, because Snakemake would parse a path given with --config as a number or as YAML.
        tempfile.NamedTemporaryFile("w", suffix=".json", prefix="config-", dir=directory) as file,
    ):
        json.dump(config, file)
        file.flush()
        flags = ["--snakefile", ROOT / "Snakefile", "--directory", directory, "--configfile", file.name]
        flags += ["--workflow-profile", ROOT / "workflow" / "profiles" / "default"]
        flags += [] if _ASK_FOR_OUTPUT & set(context.args) else ["--quiet", "all"]
        flags += ["--cores", str(cores or usable_cpus()), *context.args]
        package = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
        path = os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])
        variables = {"PYTHONPATH": package, "PATH": path, "XDG_CACHE_HOME": str(user_cache())}
        status = _wait([sys.executable, "-P", "-m", "mota_core.pipeline.launch", *map(str, flags)], variables)
    if status:
        raise typer.Exit(status if status > 0 else 128 - status)
    published = files.load_if_usable(folder / files.PUBLISHED, Published)
    if strict and published and published.summary.problems:
        say("error: --strict was given, and there are problems")
        raise typer.Exit(1)


def _wait(command: list[str], variables: dict[str, str]) -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:  # `nohup` must keep working
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    with subprocess.Popen(command, env=os.environ | variables) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:  # the terminal sends it to Snakemake too, which stops its jobs
            process.wait()
            raise
        finally:
            _stop(process)


def _stop(snakemake: "subprocess.Popen[bytes]") -> None:
    """On SIGTERM Snakemake starts no more jobs, but waits for those that are running, so they are stopped too."""
    snakemake.terminate()
    while snakemake.poll() is None:
        with suppress(psutil.NoSuchProcess, subprocess.TimeoutExpired):
            for job in psutil.Process(snakemake.pid).children(recursive=True):
                job.terminate()
            snakemake.wait(0.2)
