"""Checks the workflow's config, and fills in its defaults."""

import json
from pathlib import Path
from typing import Any

from mota_core.game.errors import InputError
from mota_core.jit.fingerprint import PACKAGE

# The Snakefile lies inside the package once that is installed, and beside it in a clone.
ROOT = PACKAGE if (PACKAGE / "Snakefile").exists() else PACKAGE.parent
_SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _schema() -> dict[str, Any]:
    return dict(json.loads((ROOT / "workflow" / "config.schema.json").read_bytes()))


def defaults() -> dict[str, Any]:
    return {key: entry.get("default") for key, entry in _schema()["properties"].items()}


def validated(config: dict[str, Any], other_keys_allowed: bool) -> dict[str, Any]:
    """A workflow that includes ours may have keys of its own. In ours alone, an unknown key is a typing error."""
    import jsonschema

    schema: dict[str, Any] = _schema() | {"additionalProperties": other_keys_allowed}
    settings: dict[str, Any] = defaults() | {"floors": "floors" if Path("floors").is_dir() else None} | config
    # On the command line Snakemake leaves switches and lists as text.
    for key, entry in schema["properties"].items():
        if entry["type"] == "boolean":
            settings[key] = _SWITCHES.get(str(settings[key]).lower(), settings[key])
        elif entry["type"] == "array" and isinstance(settings[key], str):
            words = settings[key].split(",") if key == "where" else settings[key].replace(",", " ").split()
            settings[key] = list(filter(str.strip, words))
    for error in jsonschema.Draft202012Validator(schema).iter_errors(settings):
        key = f" {error.path[0]}" if error.path else ""
        raise InputError(f"config{key}: {error.message}. The keys are {', '.join(schema['properties'])}")
    return settings


def has_braces(path: str | Path) -> bool:
    return not {"{", "}"}.isdisjoint(str(path))
