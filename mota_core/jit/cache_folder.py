"""Where caches go."""

import os
import tempfile
from functools import cache
from pathlib import Path

from mota_core.game.errors import InputError


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)


@cache
def user_cache() -> Path:
    """The user's cache folder. Where that is read-only, as on many clusters, a private temporary folder stands in."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    if usual.is_absolute() and _is_writable(usual):
        return usual
    spare = Path(tempfile.gettempdir(), f"mota-core-{os.getuid()}")
    # Compiled code is loaded from here, so a folder that someone else made will not do.
    if _is_writable(spare) and spare.lstat().st_uid == os.getuid():
        return spare
    raise InputError(f"neither {usual} nor {spare} can be written; set XDG_CACHE_HOME to a folder", "unwritable")


@cache
def kernel_cache_root() -> Path:
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache() / "mota-core").absolute()
    if not _is_writable(folder):
        raise InputError(f"{folder}: compiled kernels cannot be written there; set NUMBA_CACHE_DIR", "unwritable")
    return folder
