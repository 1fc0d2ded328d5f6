"""The file format of replays."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mota_core.formats.logs.h5route import MAX_BYTES, MAX_STEPS, compress, decompress, read_h5route
from mota_core.game.errors import InputError


def file_of(route, **fields):
    return compress(json.dumps({"name": "t", "route": route} | fields)).encode()


def steps_of(data):
    return read_h5route(data, "a").tower.replay.steps


def test_what_lz_string_gives():
    assert compress("Hello, world") == "BIUwNmD2A0AEDukBOYAmQ==="
    assert decompress("BIUwNmD2A0AEDukBOYAmQ===") == "Hello, world"


@given(st.text("UDLR1C:", max_size=300))
def test_a_text_comes_back(text):
    assert decompress(compress(text)) == text


def test_both_forms_of_each_step():
    literal = [
        "choices:0",
        "up",
        "up",
        "up",
        "left",
        "move:6:12",
        "choices:-1",
        "fly:MT_1",
        "shop:moneyShop1",
        "turn",
        "turn:U",
    ]
    packed = "C0U3LM6:12C-1FMT_1:SmoneyShop1:TtU:"
    for route in packed, compress(packed), "".join(f"({step})" for step in literal):
        assert steps_of(file_of(route)) == tuple(literal)


def test_a_file_that_an_editor_saved():
    data = file_of("R3")
    wrapped = b"\r\n".join(data[at : at + 9] for at in range(0, len(data), 9)) + b"\r\n"
    assert steps_of(b"\xef\xbb\xbf" + wrapped) == ("right",) * 3


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "empty"),
        (file_of("R3")[:-9], "cut off, or not compressed JSON"),
        (b'{"name": "t", "route": "R3"}', "not compressed JSON"),
        (compress('{"name": "t", "data": {}}').encode(), "missing required field `route`"),
        (file_of(f"R{MAX_STEPS}U999999999"), f"limit of {MAX_STEPS:,} steps"),
        (file_of(compress("T" * (MAX_BYTES + 1))), "characters, unpacked"),
        (file_of("R", padding=" " * MAX_BYTES), "characters, unpacked"),
    ],
    ids=range(7),
)
def test_what_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        read_h5route(data, "a")
