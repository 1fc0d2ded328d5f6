"""How tiles look, and what their tooltips say."""

import pytest
from msgspec.structs import replace

from mota_core.game.floor import Scale
from mota_core.game.pieces import Resources
from mota_core.report.figures import tiles
from tests.yard import FLOOR, GEM, SLIME


def channels(name):
    (look,) = tiles.looks(replace(FLOOR, nodes=(replace(FLOOR.nodes[SLIME], name=name),)))
    return list(bytes.fromhex(look.colour[1:]))


@pytest.mark.parametrize(
    ("name", "strongest"), [("Red Slime", 0), ("bigRedBat", 0), ("红头怪", 0), ("GREEN ogre", 1), ("blue_knight", 2)]
)
def test_a_monster_has_the_colour_in_its_name(name, strongest):
    colour = channels(name)
    assert colour.pop(strongest) > max(colour) + 50


def test_black_is_dark_and_part_of_a_word_is_no_colour():
    assert max(channels("Black Slime")) < 60
    assert channels("Armored Slime") == channels("Slime")


def test_potions_of_different_size_differ():
    potions = tuple(replace(FLOOR.nodes[GEM], name="Potion", gain=Resources(hp=hp)) for hp in (200, 75, 75, 500, 30))
    shapes = [look.shape for look in tiles.looks(replace(FLOOR, nodes=potions))]
    assert shapes == ["potion-3", "potion-2", "potion-2", "potion", "potion-1"]
    assert all(f'id="{shape}"' in tiles.shapes() for shape in shapes)


def test_a_multiplier_says_what_it_does():
    elixir = replace(FLOOR.nodes[GEM], gain=Resources(), scale=Scale(4, 3, stats=True))
    assert (
        tiles.floor_json(replace(FLOOR, nodes=(elixir,)))["nodes"][0]["details"] == "multiplies HP, ATK and DEF by 4/3"
    )
