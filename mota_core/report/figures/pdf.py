"""Turns a figure into a PDF whose bytes are the same in every run."""

import re
from itertools import pairwise

_REFERENCE = re.compile(rb"(\d+) 0 R\b")
_RESOURCES = re.compile(rb"(?:^ +/[a-z]+\d+ \d+ 0 R\n)+", re.MULTILINE)


def as_pdf(svg: str) -> bytes:
    import vl_convert

    return _in_fixed_order(vl_convert.svg_to_pdf(svg))


def _in_fixed_order(pdf: bytes) -> bytes:
    """Sorts the resources, and renumbers the objects.

    vl-convert writes them in a random order, so the same figure would get other bytes, and another hash, in each run.
    """
    table_at = int(pdf.rpartition(b"startxref")[2].split()[0])
    starts = sorted(int(offset) for offset in re.findall(rb"(\d{10}) \d{5} n", pdf[table_at:]))
    objects = {}
    for start, end in pairwise([*starts, table_at]):
        number, _, body = pdf[start:end].partition(b" 0 obj")
        head, keyword, stream = body.partition(b"\nstream\n")
        head = _RESOURCES.sub(lambda lines: b"".join(sorted(lines[0].splitlines(keepends=True))), head)
        objects[number] = head, keyword + stream

    order: list[bytes] = []
    numbers: dict[bytes, int] = {}

    def renumber(reference: re.Match[bytes]) -> bytes:
        if reference[1] not in numbers:
            order.append(reference[1])
            numbers[reference[1]] = len(order)
        return b"%d 0 R" % numbers[reference[1]]

    trailer = _REFERENCE.sub(renumber, pdf[pdf.rindex(b"trailer") : pdf.rindex(b"startxref")])
    written, table = bytearray(pdf[: starts[0]]), b"0000000000 65535 f\r\n"
    for old in order:  # the list grows as references are met
        head, stream = objects[old]
        table += b"%010d 00000 n\r\n" % len(written)
        written += b"%d 0 obj%b%b" % (numbers[old], _REFERENCE.sub(renumber, head), stream)
    size = len(order) + 1
    trailer = re.sub(rb"/Size \d+", b"/Size %d" % size, trailer)
    return b"%bxref\n0 %d\n%b%bstartxref\n%d\n%%%%EOF\n" % (bytes(written), size, table, trailer, len(written))
