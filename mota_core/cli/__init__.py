"""The `mota` command. Each subcommand imports what it needs when it runs, so that the others start quickly."""

import sys
from typing import Annotated

import typer

import mota_core
from mota_core.cli import convert, design, diff, explain, explore, play, positions, run, solve, verify
from mota_core.game.errors import InputError, SolverError
from mota_core.pipeline.progress import show_progress

app = typer.Typer(
    help="Exact values and loss points for Magic Tower.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command(context_settings={"allow_extra_args": True})(run.run)
_LAB_COMMANDS = play.play, design.sweep, design.check, design.generate, convert.convert, explore.explore
for command in (
    solve.solve,
    explain.explain,
    diff.diff,
    verify.verify,
    *_LAB_COMMANDS,
    positions.positions,
    positions.score,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"mota-core {mota_core.__version__}")
        raise typer.Exit()


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    show_progress()
    try:
        app()
    except (InputError, SolverError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("error: out of memory; lower --max-states", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}", file=sys.stderr)
        sys.exit(2)
