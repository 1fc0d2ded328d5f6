"""`mota diff`."""

from pathlib import Path
from typing import Annotated

import typer

from mota_core.cli.console import show, show_json, show_table
from mota_core.cli.options import AsJson
from mota_core.cli.overwriting import Force, check_replaceable, is_table_of

_CONCLUSIONS_SHOWN, _ROWS_SHOWN = 10, 40


def diff(
    old: Annotated[Path, typer.Argument(help="The outputs folder of the earlier run.")],
    new: Annotated[Path, typer.Argument(help="The outputs folder of the later run.")],
    out: Annotated[Path | None, typer.Option(help="Write the changes to this Parquet file.")] = None,
    conclusions: Annotated[
        bool, typer.Option("--conclusions", help="List the conclusions that moved instead.")
    ] = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """List the results that differ between two runs."""
    from mota_core.analysis.outputs import scan_table
    from mota_core.analysis.schema import SCHEMAS
    from mota_core.study.changes import by_importance, compare, outdated_maps, summarise
    from mota_core.study.conclusions import find_conclusions, summarise_conclusions

    if out:
        check_replaceable(out, force, is_table_of(list(SCHEMAS["conclusions" if conclusions else "changes"])))
    changes = find_conclusions(old, new) if conclusions else compare(old, new)
    if out:
        changes.write_parquet(out)
    if as_json:
        show_json(changes.to_dicts())
        return
    if conclusions:
        show("\n".join(changes["text"]) or "No conclusion moved.")
        return
    floors, episodes = (scan_table(new, name).collect() for name in ("floors", "episodes"))
    moved = summarise_conclusions(find_conclusions(old, new), _CONCLUSIONS_SHOWN)
    show("\n".join([*moved, *summarise(changes), *outdated_maps(floors, episodes)]))
    if len(changes):
        show()
        show_table(changes.columns, by_importance(changes).head(_ROWS_SHOWN).rows())
    if len(changes) > _ROWS_SHOWN:
        show(f"... and {len(changes) - _ROWS_SHOWN} more; --out or --json gives them all")
