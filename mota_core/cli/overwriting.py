"""Keeps a command from writing over a file that it could not make again, unless the user says so."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated

import typer

from mota_core.game.errors import InputError

Force = Annotated[bool, typer.Option("--force", help="Write over a file that holds something else.")]


def check_replaceable(target: Path, force: bool, is_own: Callable[[Path], bool]) -> None:
    """`is_own` says whether a file is an earlier result of the same command."""
    if target.is_dir():
        raise InputError(f"{target} is a folder; give the name of a file")
    if not force and target.is_file() and target.stat().st_size and not is_own(target):
        raise InputError(f"{target} would be overwritten; choose another name, or give --force", "exists")


def write_files(contents: Mapping[Path, bytes], force: bool) -> None:
    """For files that cannot be told from the user's own work, such as floors. One refusal stops them all."""
    for target in contents:
        check_replaceable(target, force, lambda path: path.read_bytes() == contents[path])
    for target, content in contents.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)


def is_table_of(columns: list[str], *metadata: str) -> Callable[[Path], bool]:
    """Recognises a Parquet file by its columns and the keys of its metadata. A run's own tables have other keys."""

    def is_own(path: Path) -> bool:
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            with path.open("rb") as file:
                schema = pq.read_schema(file)
        except pa.ArrowException:
            return False
        return bool(schema.names == columns) and set(schema.metadata or ()) == set(map(str.encode, metadata))

    return is_own
