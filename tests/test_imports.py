"""Imports point one way, also those inside functions."""

import pytest

from tests.conftest import ROOT
from tests.imports import imported_modules, imports_in

# Each may import only those before it. `__init__` holds the public names.
LAYERS = [
    *("game", "jit", "formats", "engine", "encoding", "bounds", "search", "routes", "values", "replays", "review"),
    *("analysis", "study", "agents", "design", "thesis", "report", "lab", "__init__", "pipeline", "cli", "__main__"),
]
ON_RAW_ARRAYS = {"engine", "search", "routes", "bounds"}


def layer_of(name):
    top, _, rest = name.partition(".")
    if top != "mota_core":
        return None
    layer = rest.partition(".")[0]
    return layer if layer in LAYERS else "__init__"


def imports_from(layer, forbidden):
    paths = [*ROOT.glob(f"mota_core/{layer}.py"), *ROOT.glob(f"mota_core/{layer}/**/*.py")]
    return [f"{place} {name}" for path in paths for place, name in imports_in(path) if layer_of(name) in forbidden]


def test_every_module_has_a_layer():
    package = ROOT / "mota_core"
    assert {path.relative_to(package).parts[0].removesuffix(".py") for path in package.rglob("*.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_no_layer_imports_a_higher_one(layer):
    assert imports_from(layer, LAYERS[LAYERS.index(layer) + 1 :]) == []


@pytest.mark.parametrize("layer", ["study", "report", "pipeline", "cli"])
def test_the_upper_layers_keep_away_from_raw_arrays(layer):
    assert [found for found in imports_from(layer, ON_RAW_ARRAYS) if "kernel_list" not in found] == []


def test_no_test_module_is_imported():
    found = (entry for path in (ROOT / "tests").rglob("*.py") for entry in imports_in(path))
    assert [place for place, name in found if name.startswith("tests.") and ".test_" in name] == []


@pytest.mark.parametrize(
    ("source", "layer"),
    [
        ("import mota_core.cli.run as run", "cli"),
        ("from mota_core import search", "search"),
        ("from mota_core import solve", "__init__"),
        ("from ..values.state import State", "values"),
        ("from . import floor", "game"),
        ("def lazy():\n    from mota_core.engine.damage import damage", "engine"),
        ("import numpy", None),
    ],
)
def test_every_form_of_import_is_seen(source, layer):
    assert [layer_of(name) for _, name in imported_modules(source, "mota_core.game")] == [layer]
