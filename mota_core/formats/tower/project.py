"""The files of a project folder, as far as they bear on play."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from mota_core.formats.text import decode_json, printable
from mota_core.game.errors import InputError
from mota_core.game.limits import MAX_LEVELS

_T = TypeVar("_T")
MAX_FILE_BYTES = 20_000_000
Commands = list[Any]


class Door(Struct):
    keys: dict[str, int] = {}


class Tile(Struct, rename="camel"):
    cls: str
    id: str
    trigger: str | None = None
    can_pass: bool | None = None
    door_info: Door | None = None
    event: Commands | None = None
    script: str | None = None


class Enemy(Struct):
    hp: int = 0
    atk: int = 0
    defense: int = field(name="def", default=0)
    money: int = 0
    exp: int = 0
    special: int | list[int] | None = None
    damage: int | None = None
    vampire: float | None = None
    n: int | None = None
    add: bool | None = None


class Item(Struct, rename="camel"):
    cls: str = "items"
    item_effect: str | None = None


class Event(Struct):
    enable: bool | None = True
    data: Commands | None = None


class Change(Struct, rename="camel"):
    floor_id: str
    stair: str | None = None
    loc: tuple[int, int] | None = None


class Level(Struct, rename="camel"):
    map: list[list[int]]
    can_fly_to: bool | None = True
    ratio: float | None = 1
    events: dict[str, Commands | Event | str | None] = {}
    change_floor: dict[str, Change | None] = {}
    after_battle: dict[str, Commands | None] = {}
    after_get_item: dict[str, Commands | Event | None] = {}
    after_open_door: dict[str, Commands | None] = {}
    up_floor: tuple[int, int] | None = None
    down_floor: tuple[int, int] | None = None
    # These are read only to refuse them if they change play.
    before_battle: dict[str, Commands | None] = {}
    auto_event: dict[str, dict[str, Event | None] | None] = {}
    cannot_move: dict[str, list[str] | None] = {}
    cannot_move_in: dict[str, list[str] | None] = {}
    first_arrive: Commands | None = None
    each_arrive: Commands | None = None


class Choice(Struct):
    need: str | None = None
    action: Commands = []


class Shop(Struct):
    id: str
    choices: list[Choice] | None = None


class Place(Struct):
    x: int
    y: int


class Hero(Struct):
    hp: int
    loc: Place
    atk: int = 0
    defense: int = field(name="def", default=0)
    mdef: int = 0
    money: int = 0
    exp: int = 0
    items: dict[str, dict[str, int]] = {}
    flags: dict[str, Any] = {}


class FirstData(Struct, rename="camel"):
    floor_id: str
    hero: Hero
    shops: list[Shop] = []


class Main(Struct, rename="camel"):
    floor_ids: list[str]


class Data(Struct, rename="camel"):
    main: Main
    first_data: FirstData
    values: dict[str, Any] = {}
    flags: dict[str, Any] = {}


class Project(Struct):
    name: str
    data: Data
    tiles: dict[int, Tile]
    enemies: dict[str, Enemy]
    items: dict[str, Item]
    levels: list[Level]

    @property
    def level_ids(self) -> list[str]:
        return self.data.main.floor_ids

    def level_number(self, name: str) -> int:
        """From a floor's id, in any case, or from its number."""
        ids = [level_id.casefold() for level_id in self.level_ids]
        if name.casefold() in ids:
            return ids.index(name.casefold())
        if name.isdecimal() and len(name) < 9 and int(name) < len(ids):
            return int(name)
        raise InputError(f"{self.name} has no floor {name[:40]!r}; its floors are {', '.join(self.level_ids)}")


def _read(folder: Path, name: str, kind: type[_T]) -> _T:
    """Each file is one assignment, whose value is JSON."""
    try:
        with (folder / name).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"larger than the limit of {MAX_FILE_BYTES:,} bytes", "too_large")
        # Blanks in place of the assignment keep the positions in messages right.
        head = data.find(b"{") if b"\0" not in data[:4] else 0
        value = b" " * head + data[max(0, head) :].rstrip().removesuffix(b";")
        return decode_json(value, msgspec.json.Decoder(kind, strict=False), "part of a mota-js project")
    except (OSError, ValueError) as error:
        cause, code = (
            (error, error.code)
            if isinstance(error, InputError)
            else (f"cannot be read: {getattr(error, 'strerror', error)}", "unreadable")
        )
        raise InputError(f"{name}: {cause}", code) from None


def project_name(folder: Path) -> str:
    """Every game calls this folder `project`, so then the folder above it gives the name."""
    folder = folder.resolve()
    return printable(folder.parent.name if folder.name == "project" else folder.name)


def read_project(folder: Path) -> Project:
    if not (folder / "data.js").exists() and (folder / "project").is_dir():
        folder /= "project"
    data = _read(folder, "data.js", Data)
    ids = data.main.floor_ids
    if not 0 < len(ids) <= MAX_LEVELS or any("/" in name for name in ids):
        raise InputError(f"data.js: main.floorIds must hold 1 to {MAX_LEVELS} plain names")
    tables = _read(folder, "maps.js", dict[int, Tile]), _read(folder, "enemys.js", dict[str, Enemy])
    levels = [_read(folder, f"floors/{name}.js", Level) for name in ids]
    for name, level in zip(ids, levels, strict=True):
        if not level.map or not level.map[0] or len(set(map(len, level.map))) > 1:
            raise InputError(f"floors/{name}.js: the map is empty, or its rows differ in length")
    return Project(project_name(folder), data, *tables, _read(folder, "items.js", dict[str, Item]), levels)
