"""Collects what stands in the way of reading a project, so that one message can list it all."""

from collections.abc import Iterator
from contextlib import contextmanager

from mota_core.game.errors import InputError

MAX_PLACES_NAMED = 5


class Obstacles:
    def __init__(self) -> None:
        self._places: dict[str, dict[str, None]] = {}  # for each cause, in the order of discovery
        self._code = ""

    def add(self, place: str, error: InputError) -> None:
        self._places.setdefault(str(error), {})[place] = None
        self._code = self._code or error.code

    @contextmanager
    def noting(self, place: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(place, error)

    def refuse(self) -> None:
        """Raise one error that lists the obstacles, if any were found."""
        lines = []
        for cause, (first, *others) in self._places.items():
            more = [f"and {len(others) - MAX_PLACES_NAMED:,} more"] if len(others) > MAX_PLACES_NAMED else []
            also = f" (also {'; '.join(others[:MAX_PLACES_NAMED] + more)})" if others else ""
            lines.append((f"{first}: {cause}" if first else cause) + also)
        if lines:
            raise InputError("\n- ".join([f"{len(lines)} obstacles:", *lines]) if lines[1:] else lines[0], self._code)
