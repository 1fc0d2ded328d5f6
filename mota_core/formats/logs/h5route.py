"""The replays of mota-js: JSON, compressed by LZ-string. Steps are kept in their literal form, such as `move:6:2`."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from string import ascii_lowercase, ascii_uppercase, digits

import msgspec
from msgspec import Struct

from mota_core.formats.text import decode_text
from mota_core.game.episode import Episode, Replay, TowerPlay
from mota_core.game.errors import InputError

MAX_BYTES, MAX_STEPS = 2_000_000, 200_000  # the first holds for the file, and for what each of its layers unpacks to
_LETTERS = ascii_uppercase + ascii_lowercase + digits + "+/"
_BITS = {ord(letter): f"{value:06b}" for value, letter in enumerate(_LETTERS)} | {ord("="): ""}
# The first three codes announce a new character of 8 or of 16 bits, and the end.
_NARROW, _WIDE, _END = range(3)
_WAYS = {way[0].upper(): way for way in ("up", "down", "left", "right")}
_CODES = {"C": "choices", "M": "move", "F": "fly", "S": "shop", "T": "turn", "t": "turn", "I": "item", "e": "equip"}
_CODES |= {"G": "getNext", "K": "key", "k": "click", "P": "input", "Q": "input2", "X": "random", "u": "unEquip"}
_TOKEN = re.compile(r"\([^()]*\)|[FSIeQt][^:]{0,100}:|M\d{1,9}:\d{1,9}|.-?\d{0,9}", re.DOTALL | re.ASCII)


class _File(Struct):
    name: str
    route: str
    hard: str | None = None


def _too_large(what: str) -> InputError:
    return InputError(f"the replay is larger than the limit of {what}", "too_large")


def decompress(text: str) -> str | None:
    """None if the text is not compressed, or is cut off."""
    try:
        return _decoded(text)
    except InputError:
        raise
    except (ValueError, IndexError):
        return None


def _decoded(text: str) -> str:
    """The letters hold LZW codes of growing width, each with its low bit first."""
    bits, place = text.translate(_BITS), 0

    def take(count: int) -> int:
        nonlocal place
        place += count
        if place > len(bits):
            raise ValueError("cut off")
        return int(bits[place - count : place][::-1], 2)

    words, pieces, size = [""] * 3, list[str](), 0
    while (code := take(len(words).bit_length())) != _END:
        if code < _END:
            words.append(chr(take(16 if code == _WIDE else 8)))
            code = len(words) - 1
        word = pieces[-1] + pieces[-1][0] if code == len(words) else words[code]
        if pieces:
            words.append(pieces[-1] + word[0])
        pieces.append(word)
        if (size := size + len(word)) > MAX_BYTES:
            raise _too_large(f"{MAX_BYTES:,} characters, unpacked")
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16")


def _phrases(text: str) -> Iterator[str]:
    """Cut the text into the longest pieces that LZW has seen so far."""
    known, phrase = set(text), ""
    for letter in text:
        if phrase + letter not in known:
            known.add(phrase + letter)
            yield phrase
            phrase = ""
        phrase += letter
    yield from filter(None, [phrase])


def compress(text: str) -> str:
    """The text must be ASCII."""
    codes, size, last, fields = dict[str, int](), 3, "", list[tuple[int, int]]()
    for phrase in _phrases(text):
        width, is_new = size.bit_length(), len(phrase) == 1 and phrase not in codes
        if is_new:
            codes[phrase], size = size, size + 1
        if last:
            codes[last + phrase[0]], size = size, size + 1
        fields += [(_NARROW, width), (ord(phrase), 8)] if is_new else [(codes[phrase], width)]
        last = phrase
    bits = "".join(f"{value:0{width}b}"[::-1] for value, width in [*fields, (_END, size.bit_length())])
    packed = "".join(_LETTERS[int(bits[at : at + 6].ljust(6, "0"), 2)] for at in range(0, len(bits), 6))
    return packed + "=" * (-len(packed) % 4)


def _steps(route: str) -> tuple[str, ...]:
    unpacked = decompress(route) or ""  # a route may also be plain; the engine tells by what it unpacks to
    route = unpacked if re.fullmatch(r"[-\w+/=:()]+", unpacked, re.ASCII) or route == compress("") else route
    steps: list[str] = []
    for token in _TOKEN.finditer(route):
        code, rest = token[0][0], token[0][1:].rstrip(":)")
        if code in _WAYS and not rest.startswith("-"):
            steps += [_WAYS[code]] * min(int(rest or 1), MAX_STEPS + 1)
        else:
            steps.append(rest if code == "(" and rest else ":".join(filter(None, [_CODES.get(code, code), rest])))
        if len(steps) > MAX_STEPS:
            raise _too_large(f"{MAX_STEPS:,} steps")
    return tuple(steps)


def read_h5route(data: bytes, name: str) -> Episode:
    """An episode without turns, which come from following the steps in their tower."""
    if not (text := "".join(decode_text(data).split())):
        raise InputError("the file is empty", "empty")
    try:
        file = msgspec.json.decode(decompress(text) or "", type=_File)
    except (RecursionError, msgspec.MsgspecError) as error:
        cause = error if isinstance(error, msgspec.ValidationError) else "it is cut off, or not compressed JSON"
        raise InputError(f"not a mota-js replay: {cause}") from None
    replay = Replay(file.name[:100], file.hard or "", _steps(file.route))
    return Episode(name, replay.game, "player", (), tower=TowerPlay(replay=replay))


def _tokens(steps: tuple[str, ...]) -> Iterator[str]:
    for step, run in groupby(steps):
        count, (kind, _, rest) = len(list(run)), step.partition(":")
        if kind in _WAYS.values():
            yield kind[0].upper() + str(count) * (count > 1)
        else:
            yield (kind[0].upper() + rest + ":" * (kind in ("fly", "shop"))) * count


def write_h5route(replay: Replay, version: str | float | None) -> bytes:
    """The steps must be of the kinds that `replays.writing` makes. The engine asks before it plays another version."""
    route = "".join(_tokens(replay.steps))
    fields = {"name": replay.game, "version": version, "hard": replay.difficulty, "seed": 1}
    fields["route"] = compress(route) if route.isascii() else route
    return compress(json.dumps({key: value for key, value in fields.items() if value is not None})).encode()
