"""What a run read and wrote, as `manifest.json` records it."""

import hashlib
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from mota_core.engine.damage import damage
from mota_core.formats.engine_file import formula_fingerprint
from mota_core.game.errors import InputError
from mota_core.game.floor import Engine
from mota_core.jit.cache_folder import kernel_cache_root
from mota_core.jit.fingerprint import PACKAGE, digest

MANIFEST = "manifest.json"
MOVES = PACKAGE / "engine" / "moves.py", PACKAGE / "engine" / "replay.py"


class Manifest(Struct):
    """docs/provenance.md describes the fields. Paths start from the outputs folder, so that they can move with it."""

    run_id: str
    version: str
    commit: str | None
    rules: dict[str, str]  # a fingerprint of the formula, and one of the moves
    sources: dict[str, str]  # the text of each file that was supplied or not committed
    config: dict[str, Any]
    inputs: dict[str, dict[str, str]]  # for the episodes, floors, results and engine: each file's SHA-256
    outputs: dict[str, str]
    kept_from: dict[str, str] = {}  # the id in each output that an earlier run wrote


def file_hash(path: str | bytes | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_hashes(paths: Iterable[Path], threads: int | None = None) -> list[str]:
    """A file that cannot be read gets an empty hash."""

    def hash_or_nothing(path: Path) -> str:
        try:
            return file_hash(path) if path.is_file() else ""
        except OSError:
            return ""

    with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
        return list(pool.map(hash_or_nothing, paths))


def rules_of(engine: Engine | None) -> dict[str, str]:
    formula = engine.fingerprint if engine else formula_fingerprint(damage)
    return {"formula": formula, "moves": digest([path.read_bytes() for path in MOVES])}


def read_manifest(outputs: Path) -> Manifest | None:
    """None for the outputs of a release that wrote none."""
    try:
        return msgspec.json.decode((outputs / MANIFEST).read_bytes(), type=Manifest)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise InputError(f"{outputs / MANIFEST}: not a manifest of mota-core: {error}") from None


def other_rules(outputs: Path, engine: Engine | None) -> str | None:
    """A sentence, unless the outputs are known to have been made under the rules that are in force now."""
    if not (manifest := read_manifest(outputs)):
        return f"{outputs} does not record its rules, and may lack newer columns; a new run would add both."
    parts = [part for part, fingerprint in rules_of(engine).items() if manifest.rules.get(part) != fingerprint]
    if not parts:
        return None
    what = " and ".join({"formula": "another damage formula", "moves": "another source of the moves"}[p] for p in parts)
    supplied = manifest.config.get("engine")
    how = f"with --engine {os.path.normpath(outputs / supplied)}" if supplied else "without --engine"
    return f"{outputs} was made under other rules than today's: {what}, {how}."


def mark_of_use(engine_file: Path) -> Path:
    """This file exists if the user has given that very engine to a run. A manifest alone never gets code run."""
    return kernel_cache_root() / f"engine-used.{digest(str(engine_file.resolve()), file_hashes([engine_file]))}"
