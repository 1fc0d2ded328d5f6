"""Files of answers to positions: JSON Lines, a JSON array, CSV, Parquet, or a log of Inspect."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from mota_core.formats.logs.inspect_log import InspectLog
from mota_core.formats.sources import find_files, read_bytes
from mota_core.formats.text import decode_json, decode_text
from mota_core.game.errors import InputError

MAX_ANSWER_BYTES = 400_000_000
POSITION = "position"
_TITLE_LINES = 20  # that may stand above the header
_ANY_JSON = msgspec.json.Decoder()
_JSON_START = re.compile(rb'\s*(?:(\[\s*[{\]])|(?:(?:```|#|//).*\s+)?\{\s*["}])')  # a comment or a fence may come first


class Answer(NamedTuple):
    place: str
    position: str
    answer: object


class Unreadable(NamedTuple):
    place: str
    cause: str


def read_answers(path: Path, column: str = "answer") -> list[Answer | Unreadable]:
    """An entry for each row that is not blank. The content decides the format.

    Raises:
        InputError: The file cannot be read, or no row of it is an answer.
    """
    try:
        if path.is_dir():
            raise InputError("it is a folder; give one file of answers", "unreadable")
        data = read_bytes(find_files(path, ())[0], MAX_ANSWER_BYTES)
        entries = list(_logged_answers(data) if path.suffix.lower() == ".eval" else _entries(data, column))
        if not any(isinstance(entry, Answer) for entry in entries):
            raise InputError(": ".join(map(str, entries[0])) if entries else "it holds no answers")
    except InputError as error:
        raise InputError(f"{path}: {error}", error.code) from None
    return entries


def _entries(data: bytes, column: str) -> Iterator[Answer | Unreadable]:
    if data.startswith(b"PAR1"):
        return _numbered(_parquet_rows(data), "row", column)
    if data.startswith(b"PK\x03\x04"):
        raise InputError("a workbook or a zip is not read; save the answers as CSV", "unsupported")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # a spreadsheet's "Unicode text", or PowerShell's
        data = data.decode("utf-16", errors="replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    if not data.strip():
        raise InputError("the file is empty", "empty")
    if not (start := _JSON_START.match(data)):
        return _csv_rows(decode_text(data), column)
    if start[1]:
        return _numbered(decode_json(data, _ANY_JSON, "JSON"), "item", column)
    return _json_lines(data, column)


def _logged_answers(data: bytes) -> Iterator[Answer | Unreadable]:
    for sample in InspectLog(data).samples():
        if isinstance(sample, InputError):
            yield Unreadable("a sample", str(sample))
            continue
        place = f"sample {sample.id}, epoch {sample.epoch}"
        if sample.store.answer is None or sample.invalidation:
            yield Unreadable(place, "it has no answer: it was cut off or marked as invalid, or is of another task")
        else:
            yield Answer(place, str(sample.id), sample.store.answer)


def _name(text: str) -> str:
    return text.strip().casefold()


def _answer(place: str, record: object, column: str) -> Answer | Unreadable:
    if not isinstance(record, Mapping):
        return Unreadable(place, f"not an object with `{POSITION}` and `{column}`")
    fields = {_name(key): value for key, value in record.items()}
    if _name(column) not in fields:
        return Unreadable(place, f"it has no `{column}`; --column names another key")
    if fields.get(POSITION) is None or not (position := _name(str(fields[POSITION]))):
        return Unreadable(place, f"it has no `{POSITION}`")
    return Answer(place, position, record.get(column, fields[_name(column)]))


def _numbered(records: Iterable[object], unit: str, column: str) -> Iterator[Answer | Unreadable]:
    return (_answer(f"{unit} {number}", record, column) for number, record in enumerate(records, 1))


def _parquet_rows(data: bytes) -> Iterable[dict[str, Any]]:
    import polars as pl

    try:
        return pl.read_parquet(data).iter_rows(named=True)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"not a readable Parquet file: {error}", "unreadable") from None


def _json_lines(data: bytes, column: str) -> Iterator[Answer | Unreadable]:
    for number, line in enumerate(data.splitlines(), 1):
        if line.strip():
            try:
                yield _answer(f"line {number}", decode_json(line, _ANY_JSON, "JSON"), column)
            except InputError as error:
                yield Unreadable(f"line {number}", f"{error}; each line must be one JSON object")


def _find_header(lines: list[str], column: str) -> tuple[int, str, list[str]]:
    """The index of the first line that names both columns, its delimiter, and its names."""
    for index, line in enumerate(lines[:_TITLE_LINES]):
        for delimiter in ",;\t|":
            names = list(map(_name, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])))
            if POSITION in names and _name(column) in names:
                if twice := [name for name in (POSITION, _name(column)) if names.count(name) > 1]:
                    raise InputError(f"line {index + 1}: two columns are named `{twice[0]}`")
                return index, delimiter, names
    raise InputError(f"no header names the columns `{POSITION}` and `{column}`; --column names another for the answers")


def _csv_rows(text: str, column: str) -> Iterator[Answer | Unreadable]:
    lines, limit = list(io.StringIO(text, newline="")), csv.field_size_limit(MAX_ANSWER_BYTES)  # reasoning can be long
    try:
        first, delimiter, names = _find_header(lines, column)
        # Unless it is strict, a quote that is never closed swallows the rows after it without a word.
        rows, number = (
            csv.reader(lines[first + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True),
            first + 2,
        )
        try:
            for row in rows:
                cells = [cell.strip() for cell in row]
                if any(cells[len(names) :]):
                    yield Unreadable(f"line {number}", f"it has more cells than the header; quote any {delimiter!r}")
                elif any(cells) and list(map(_name, cells)) != names:  # files that were joined repeat their header
                    yield _answer(f"line {number}", dict(zip(names, cells + [""] * len(names), strict=False)), column)
                number = first + 2 + rows.line_num
        except csv.Error as error:
            raise InputError(f"line {number}: a quote is not closed where its cell ends: {error}") from None
    finally:
        csv.field_size_limit(limit)
