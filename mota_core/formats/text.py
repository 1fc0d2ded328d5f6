"""Bytes to text, and JSON to declared types."""

import codecs
import re
from collections.abc import Collection
from typing import TypeVar

import msgspec

from mota_core.game.errors import InputError

_T = TypeVar("_T")
# Python's json module writes these, although JSON forbids them: non-finite numbers, and halves of a character.
_NOT_FINITE = re.compile(rb"(?<=[:,\[\s])(?:NaN|-?Infinity)(?=\s*[,}\]])")
_SURROGATE = re.compile(rb"\\u[dD][89abAB]..(?!\\u[dD][c-fC-F])|(?<!\\u[dD][89abAB]..)\\u[dD][c-fC-F]..")
_REPAIRABLE = re.compile("surrogate|invalid character|end of escaped")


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


def decode_json(data: bytes, decoder: msgspec.json.Decoder[_T], what: str) -> _T:
    """Decode a whole file or line, which should be `what`."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("not UTF-8 text; save the file as UTF-8")
    if not data or data.isspace():
        raise InputError("the file is empty", "empty")
    start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    try:
        try:
            return decoder.decode(memoryview(data)[start:])
        except msgspec.DecodeError as error:
            if not _REPAIRABLE.search(str(error)):
                raise
            for pattern, neutral in (_NOT_FINITE, b"null"), (_SURROGATE, rb"\\ufffd"):
                data = pattern.sub(neutral, data)
            return decoder.decode(memoryview(data)[start:])
    except msgspec.ValidationError as error:
        raise InputError(f"not {what}: {error}") from None
    except msgspec.DecodeError as error:
        raise InputError(f"{error}" + (f" after {len(data):,} bytes" if "truncated" in str(error) else "")) from None
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save the file as UTF-8") from None
    except RecursionError:
        raise InputError("nested several hundred levels deep, which is past the limit", "too_large") from None
