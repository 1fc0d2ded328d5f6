"""Bytes to text, and JSON to declared types."""

import codecs
import re
from collections.abc import Collection
from contextlib import suppress
from typing import TypeVar

import msgspec

from mota_core.game.errors import InputError

_T = TypeVar("_T")
# Python's json module writes these, although JSON forbids them: non-finite numbers, and halves of a character.
_NOT_FINITE = re.compile(rb"(?<=[:,\[\s])(?:NaN|-?Infinity)(?=\s*[,}\]])")
# Escaped backslashes and whole pairs are matched too, so that no part of them is taken for a half.
_HALF_CHARACTER = re.compile(rb"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f][0-9a-f]{2}))", re.IGNORECASE)


def decode_text(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise InputError(f"line {line}: not UTF-8 text; save the file as UTF-8") from None


def check_one_of(word: str | None, known: Collection[str], what: str) -> None:
    if word is not None and word not in known:
        raise InputError(f"{what} {word[:40]!r} is not known; use {', '.join(known)}")


def printable(name: str) -> str:
    """A file name as text, even if its bytes are not UTF-8."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _decode_as_python_wrote(data: memoryview, decoder: msgspec.json.Decoder[_T]) -> _T:
    """Mending is slow, so it waits for an error. Which error a half character gives depends on what follows it."""
    with suppress(msgspec.DecodeError):
        return decoder.decode(data)
    mended = _HALF_CHARACTER.sub(lambda found: rb"\ufffd" if found[1] else found[0], data)
    with suppress(msgspec.DecodeError):
        return decoder.decode(mended)
    return decoder.decode(_NOT_FINITE.sub(b"null", mended))


def decode_json(data: bytes, decoder: msgspec.json.Decoder[_T], what: str) -> _T:
    """Decode a whole file or line, which should be `what`."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("not UTF-8 text; save the file as UTF-8")
    if not data or data.isspace():
        raise InputError("the file is empty", "empty")
    start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    try:
        return _decode_as_python_wrote(memoryview(data)[start:], decoder)
    except msgspec.ValidationError as error:
        raise InputError(f"not {what}: {error}") from None
    except msgspec.DecodeError as error:
        raise InputError(f"{error}" + (f" after {len(data):,} bytes" if "truncated" in str(error) else "")) from None
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save the file as UTF-8") from None
    except RecursionError:
        raise InputError("nested several hundred levels deep, which is past the limit", "too_large") from None
