"""Whatever is whole in a folder, a zip or a gzip is read, and the rest is counted."""

import gzip
import json
import random
import struct
import zipfile
import zlib
from collections import Counter

import pytest

from mota_core.formats.logs.read import read_episodes
from mota_core.formats.sources import find_logs
from mota_core.game.episode import Episode

LINES = [b'{"episode": %d, "floor": "yard", "actions": [[%d, 0]]}\n' % (n, n) for n in range(4)]
MEMBERS = [gzip.compress(line, mtime=0) for line in LINES]


def read(path, data):
    """The episodes' ids, and the problems' messages."""
    path.write_bytes(data)
    found = [entry for source in find_logs(path) for entry in read_episodes(source)]
    return [e.id for e in found if isinstance(e, Episode)], [e.message for e in found if not isinstance(e, Episode)]


def test_a_gzip_that_is_cut_off_anywhere_gives_its_whole_lines(tmp_path):
    packed = gzip.compress(b"".join(LINES))
    for size in range(1, len(packed)):
        whole = zlib.decompressobj(31).decompress(packed[:size]).count(b"\n")
        ids, (problem,) = read(tmp_path / "a.jsonl.gz", packed[:size])
        assert ids == list("0123"[:whole]) and "cut off" in problem
    assert whole == 4 and "after line 4" in problem


def test_the_members_after_one_that_was_cut_off_are_read(tmp_path):
    for size in range(1, len(MEMBERS[1])):
        ids, (problem,) = read(tmp_path / "a.jsonl.gz", b"".join([MEMBERS[0], MEMBERS[1][:size], *MEMBERS[2:]]))
        assert ids in (list("023"), list("0123")) and "cut off" in problem


def test_a_member_that_fails_its_checksum_is_not_believed(tmp_path):
    wrong = gzip.compress(LINES[1], compresslevel=0).replace(b"[[1", b"[[7")
    ids, (problem,) = read(tmp_path / "a.jsonl.gz", MEMBERS[0] + wrong + MEMBERS[2])
    assert ids == ["0", "2"] and "damaged after line 1" in problem


def test_a_whole_gzip_has_no_problem(tmp_path):
    long = json.dumps(
        {"episode": "long", "floor": "a", "actions": [], "rep": 1, "x": random.Random(0).randbytes(10**5).hex()}
    )
    data = b"".join(MEMBERS) + gzip.compress(long.encode()) + bytes(9)
    assert read(tmp_path / "a.jsonl.gz", data) == ([*"0123", "long"], [])


def zip_with_name(path, stored, unicode_path=None, checked=None):
    """A zip as Windows tools write it, with a name in the system's code page."""
    member = zipfile.ZipInfo("x" * len(stored))
    if unicode_path:
        field = struct.pack("<BL", 1, zlib.crc32(checked or stored)) + unicode_path.encode()
        member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(member, b'{"floor": "yard", "actions": []}')
    path.write_bytes(path.read_bytes().replace(member.filename.encode(), stored))
    return path


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        (("日志/单层-复杂.jsonl".encode("gbk"), "日志/单层-复杂.jsonl"), "单层-复杂"),
        ((b"????.jsonl", "单层复杂.jsonl"), "单层复杂"),
        (("café.jsonl".encode("cp437"), "café.jsonl"), "café"),
        (("日志\\单层.jsonl".encode(),), "单层"),
        (("单层.jsonl".encode(), "单层.jsonl"), "单层"),
        ((b"renamed.jsonl", "单层.jsonl", b"old.jsonl"), "renamed"),
        (("单层.jsonl".encode("gbk"),), r"\xb5\xa5\xb2\xe3"),
    ],
)
def test_the_name_of_a_zip_s_member(tmp_path, name, stem):
    (source,) = find_logs(zip_with_name(tmp_path / "a.zip", *name))
    assert [episode.id for episode in read_episodes(source)] == [f"{stem}-1"]


def test_what_is_passed_over_is_counted_by_its_ending(tmp_path):
    (tmp_path / ".git").mkdir()
    for name in "a.jsonl", "a.ndjson", "b.NDJSON", "a.json.bz2", "README", ".b.json", ".git/config":
        (tmp_path / name).touch()
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in "v1.0/", "v1.0/a.json", "v1.0/c.ndjson", "v1.0/LICENSE":
            archive.writestr(name, "")
    passed_over = Counter()
    assert [log.name for log in find_logs(tmp_path, None, passed_over)] == ["a.jsonl", "a.zip/v1.0/a.json"]
    assert passed_over == {".ndjson": 3, ".bz2": 1, "without an ending": 2, "hidden": 1, "hidden folder": 1}
