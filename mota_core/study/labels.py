"""Turns keys of `metadata` and `settings` into columns."""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any

import polars as pl

from mota_core.game.errors import InputError
from mota_core.study.registry import COLUMN_NAMES, GROUP_KEYS

SOURCES = "metadata", "settings"
_KEYS_LISTED = 60
_LARGEST_EXACT_FLOAT = 2**53
# The last names are those of columns that exist only while a table is built.
_TAKEN = COLUMN_NAMES | {"is_error", "judged_floor", "judged_agent"}
Value = str | int | float | bool


class Labels:
    """The keys that some rows have. Each is also known by its full name, such as `settings.temperature`."""

    def __init__(self, rows: pl.DataFrame) -> None:
        """`rows` has the columns in `SOURCES`."""
        self._rows = rows.select(SOURCES).unique(maintain_order=True)
        self._flat = {
            source: {text: dict(_flatten(json.loads(text or "{}"))) for text in self._rows[source].unique()}
            for source in SOURCES
        }
        self._keys = {source: set[str]().union(*self._flat[source].values()) for source in SOURCES}
        # Episodes are paired by `rep` unless the user says otherwise, so it is no mistake to ask for it.
        self._keys["metadata"].add("rep")

    def column_name(self, key: str) -> str:
        """The key, or its full name if polars, a spreadsheet or a table would take the key for something else."""
        if key in GROUP_KEYS:
            return key
        places = self._places(key)
        if re.match(r"\w", key) and key.lower() not in _TAKEN:
            return key
        if len(places) > 1:
            raise InputError(f"{key!r} is in both metadata and settings; write metadata.{key} or settings.{key}")
        return ".".join(places[0])

    def add_to(self, rows: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
        """Some of the rows, with a column for each key. A key has the same type whichever rows are given."""
        for key in keys:
            if (name := self.column_name(key)) != key:
                raise InputError(f"{key!r} cannot be the name of a column; write {name}")
        columns = self._rows.with_columns(_typed(self._values(key)).alias(key) for key in keys)
        return rows.join(columns, on=SOURCES, how="left", nulls_equal=True, maintain_order="left")

    def _places(self, key: str) -> list[tuple[str, str]]:
        source, _, rest = key.partition(".")
        if rest in self._keys.get(source, ()):
            return [(source, rest)]
        if places := [(source, key) for source in SOURCES if key in self._keys[source]]:
            return places
        own = {f"{s}.{k}" if k in GROUP_KEYS else k for s in SOURCES for k in self._keys[s]}
        known = [*GROUP_KEYS, *sorted(own)]
        hint = "".join(f" Did you mean {close!r}?" for close in get_close_matches(key, known, 1))
        listed = ", ".join(name if name.isprintable() else repr(name) for name in known[:_KEYS_LISTED])
        more = f" and {len(known) - _KEYS_LISTED} more" if known[_KEYS_LISTED:] else ""
        raise InputError(f"no episode has the key {key!r}.{hint} The known keys are {listed}{more}")

    def _values(self, key: str) -> list[Value | None]:
        """The key's value in each distinct row."""
        in_each_place = (
            [self._flat[source][text].get(name) for text in self._rows[source]] for source, name in self._places(key)
        )
        values = []
        for found in zip(*in_each_place, strict=True):
            given = [value for value in found if value is not None]
            if len(given) > 1 and _text(given[0]) != _text(given[1]):
                raise InputError(
                    f"an episode has {key!r} as {given[0]!r} in its metadata and as {given[1]!r} in its settings; "
                    f"write metadata.{key} or settings.{key}"
                )
            values.append(given[0] if given else None)
        return values


def _flatten(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Value | None]]:
    """Nested keys are joined by dots. A list is one value, as JSON. 1.0 is the same label as 1."""
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        elif isinstance(value, float) and value.is_integer() and abs(value) <= _LARGEST_EXACT_FLOAT:
            yield prefix + key, int(value)
        else:
            yield prefix + key, json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value


def _typed(values: list[Value | None]) -> pl.Series:
    """Numbers or booleans if all values are, and text otherwise. Different values never become equal."""
    types = {type(value) for value in values if value is not None}
    largest = max((abs(value) for value in values if type(value) is int), default=0)
    if types == {bool}:
        return pl.Series(values, dtype=pl.Boolean)
    if types == {int} and largest < 2**63:
        return pl.Series(values, dtype=pl.Int64)
    if types and types <= {int, float} and largest <= _LARGEST_EXACT_FLOAT:
        return pl.Series(values, dtype=pl.Float64)
    texts = [value if value is None or isinstance(value, str) else _text(value) for value in values]
    if len(set(texts)) < len({_text(value) for value in values}):
        # Quotes tell the string "1" from the number 1.
        texts = [None if value is None else _text(value) for value in values]
    return pl.Series(texts, dtype=pl.String)


def _text(value: Value | None) -> str:
    return json.dumps(value, ensure_ascii=False)
