"""Reading the 24-floor tower."""

import pytest

import mota_core
from mota_core.formats.mota_js.rules import rule_sets


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "tower24" / "project"


@pytest.mark.parametrize("rules", [*rule_sets().known, "game"])
def test_the_unabridged_project_is_the_same_game(shared, folder, rules):
    abridged, whole = (mota_core.load_floor(path, rules) for path in (folder, shared / "tower24-unabridged"))
    assert (whole.hash, whole.nodes, whole.caveats) == (abridged.hash, abridged.nodes, abridged.caveats)


def test_the_census(folder):
    nodes = mota_core.load_floor(folder, "thesis").nodes
    doors = [sum(node.kind == "door" and node.price.key_counts[colour] for node in nodes) for colour in range(3)]
    assert [sum(node.kind == kind for node in nodes) for kind in ("fight", "collect")] == [245, 257]
    assert (doors, len({node.name for node in nodes if node.kind == "shop"})) == ([61, 23, 13], 6)
