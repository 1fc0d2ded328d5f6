"""Hashes of source code, which key everything that is cached: compiled kernels, ingested logs and results."""

import hashlib
import os
import sys
from functools import cache
from pathlib import Path

from mota_core.cache_folder import kernel_cache_root

PACKAGE = Path(__file__).resolve().parent
_KERNELS = "engine/*", "encoding/*", "search/*", "routes/*"


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


@cache
def source_hash(*patterns: str) -> str:
    files = sorted(path for pattern in patterns for path in PACKAGE.glob(pattern) if path.is_file())
    sources = [path for path in files if path.suffix in {".py", ".html", ".js", ".css", ".svg", ".toml"}]
    return digest([(p.relative_to(PACKAGE).as_posix(), hashlib.sha256(p.read_bytes()).hexdigest()) for p in sources])


def reader_fingerprint() -> str:
    """Changes with anything that can change how a log is read."""
    return source_hash("game/*", "formats/*", "formats/floors/*", "formats/logs/*")


def engine_fingerprint() -> str:
    """Changes with anything that can change a value."""
    return source_hash("game/*", "formats/mota_js/*", *_KERNELS, "values/*", "analysis/*", "study/*")


def kernel_cache() -> Path:
    """Numba would keep a kernel whose callee changed in another file, so each state of the sources gets a folder."""
    return kernel_cache_root() / digest(
        source_hash(*_KERNELS, "game/abilities.py", "lab/**/*_kernels.py"),
        str(PACKAGE),
        sys.prefix,
        os.environ.get("NUMBA_BOUNDSCHECK"),
    )
