"""The numeric and the drawn format."""

import codecs

import pytest

import mota_core
from mota_core.formats.floors.drawn import read_drawn, write_drawn
from tests.random_floors import as_floor, random_floor
from tests.yard import DRAWN, NUMERIC


def load(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return mota_core.load_floor(tmp_path / name)


def test_both_formats_give_one_floor(tmp_path):
    numeric, drawn = load(tmp_path, "a.txt", NUMERIC), load(tmp_path, "b.toml", DRAWN)
    assert numeric.hash == drawn.hash != drawn.with_hp(99).hash
    assert mota_core.solve(numeric).optimum == 100 - 2 * 5 + 30 + 60 - 5 * 9


@pytest.mark.parametrize(("name", "text"), [("a.txt", NUMERIC), ("a.toml", DRAWN)])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace(" ", "\t").replace("first\tstrike", "first strike"),
        lambda text: "\n\n" + text.replace("\n", "  \n").rstrip(),
    ],
)
def test_files_as_editors_save_them(tmp_path, name, text, save):
    assert load(tmp_path, name, save(text)) == load(tmp_path, name, text)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", NUMERIC.replace("27", "2.7"), "line 3: expected a whole number in the grid"),
        ("a.txt", NUMERIC.replace("27", "77"), r"line 3: tile 77 at \(1,0\) is not a known tile"),
        ("a.txt", NUMERIC.replace("299", "199"), "older numbering"),
        ("a.txt", NUMERIC.replace("27 201", "27 202"), "not in the monster table"),
        ("a.txt", NUMERIC.replace("4 0 1", "4 0 15"), "ability 15 is not supported"),
        ("a.txt", NUMERIC[:-10], "ends inside the hero"),
        ("a.txt", NUMERIC + "5", "follows the hero"),
        ("a.txt", NUMERIC.replace("0 0 0 0 0\n", "0 0 0 1 0\n"), "not free: wall"),
        ("a.txt", "9999 9999 9999", "past the limits"),
        ("a.txt", NUMERIC.encode("utf-16"), "save the file as UTF-8"),
        ("a.toml", DRAWN.replace("# q", "# x"), r"'x' at \(1,1\) is not described"),
        ("a.toml", DRAWN.replace("# q", "q"), "row 1 of level 0 has 3 tiles"),
        ("a.toml", DRAWN.replace("yellow", "yelow"), "unknown field `yelow`"),
        ("a.toml", DRAWN.replace("first strike", "vampire"), "needs its strength"),
        ("a.toml", DRAWN.replace("hp = 20", "hp = -20"), "has hp -20"),
        ("a.toml", "a = " + "[" * 5000, "recursion"),
    ],
)
def test_a_malformed_floor_names_file_place_and_cause(tmp_path, name, content, message):
    with pytest.raises(mota_core.InputError, match=f"{name}: .*{message}"):
        load(tmp_path, name, content)


def test_drawings_are_read_back():
    for floor in (as_floor(random_floor(seed)) for seed in range(60)):
        assert read_drawn(write_drawn(floor), floor.name) == floor
