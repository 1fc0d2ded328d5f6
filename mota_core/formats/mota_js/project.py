"""The files of a project folder, as far as they bear on play, with what mota-js 2.6 and earlier spell differently."""

import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from mota_core.formats.mota_js import own_code
from mota_core.formats.mota_js.javascript import Syntax, assigned_node, literal, parse_script, parts, text_of
from mota_core.formats.mota_js.obstacles import Obstacles, vetted
from mota_core.formats.text import decode_text, printable
from mota_core.game.errors import InputError
from mota_core.game.limits import MAX_LEVELS
from mota_core.game.pieces import Position

_SCRIPTS = ("itemEffect", "useItemEffect")
_T = TypeVar("_T")
MAX_FILE_BYTES = 20_000_000
Commands = list[Any]


def has_old_items(table: dict[str, Any]) -> bool:
    """Versions up to 2.6 keep the items under `items`, and each kind of script in a table of its own."""
    return isinstance(table.get("items"), dict) and all(isinstance(item, dict) for item in table["items"].values())


def _spans_of_ratio(node: Syntax) -> list[tuple[int, int]]:
    if node.type == "identifier" and text_of(node) == "ratio":
        return [(node.start_byte, node.end_byte)]
    return [span for child in parts(node) for span in _spans_of_ratio(child)]


def _with_floor_ratio(script: Any) -> Any:
    """The engine gives these scripts the floor's `item_ratio` in a variable."""
    if not isinstance(script, str):
        return script
    script = script.replace("\r\n", "\n").replace("\r", "\n")
    try:
        spans = [span for statement in parse_script(script) for span in _spans_of_ratio(statement)]
    except InputError:
        return script  # it becomes an obstacle if play meets the item
    data = script.encode(errors="replace")
    for first, end in reversed(spans):
        data = data[:first] + b"core.status.thisMap.item_ratio" + data[end:]
    return data.decode()


def merged_items(table: dict[str, Any]) -> dict[str, Any]:
    items: dict[str, Any] = table["items"]
    for part, entries in table.items():
        if part != "items" and entries and not isinstance(entries, dict):
            raise InputError(f"not part of a mota-js project: `{part}` must be an object")
        for name in items.keys() & (entries if entries and part != "items" else ()):
            items[name][part] = _with_floor_ratio(entries[name]) if part in _SCRIPTS else entries[name]
    return items


def with_door_keys(tile: Any) -> Any:
    """Without `doorInfo`, a door takes the key that its id names, and a secret wall takes none."""
    name = str(tile.get("id")) if isinstance(tile, dict) and "doorInfo" not in tile else ""
    if not name.endswith(("Door", "Wall")):
        return tile
    return tile | {"doorInfo": {"keys": {name.replace("Door", "Key", 1): 1} if name.endswith("Door") else {}}}


def position_of(level: int, coordinates: str) -> Position | None:
    """The tile that a key of a floor's tables names."""
    return Position(level, *map(int, coordinates.split(","))) if re.fullmatch(r"\d{1,3},\d{1,3}", coordinates) else None


def with_exp(value: Any) -> Any:
    """A hero or a monster whose EXP may be called `experience`."""
    if isinstance(value, dict) and "experience" in value and "exp" not in value:
        value["exp"] = value.pop("experience")
    return value


class Definition(Struct, kw_only=True):
    obstacles: list[str] = []  # what is not understood about it; that counts only if play meets it


class Door(Struct, rename="camel"):
    keys: dict[str, int] = {}
    after_open_door: Commands | None = None


class Tile(Definition, rename="camel"):
    cls: str = ""
    id: str = ""
    trigger: str | None = None
    can_pass: bool | None = None
    no_pass: bool | None = None
    door_info: Door | None = None
    event: Commands | None = None
    script: str | None = None
    cannot_in: list[str] = []
    cannot_out: list[str] = []


GROUND, WALL = Tile(cls="terrains", id="ground", can_pass=True), Tile(cls="terrains", id="wall")
AIR_WALL, _FIRST_TILESET_NUMBER = 17, 10_000


class Enemy(Definition, rename="camel"):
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
    before_battle: Commands = []
    after_battle: Commands = []
    face_ids: dict[str, str | None] = {}
    break_armor: float = 0
    counter_attack: float = 0
    purify: float = 0
    # Older engines keep an ability's strength in these, and that of purifying in `n`.
    value: float = 0
    atk_value: float = 0
    def_value: float = 0


class Item(Definition, rename="camel"):
    cls: str = "items"
    item_effect: str | None = None
    use_item_effect: str | None = None
    use_item_event: Commands | None = None


class Event(Definition, rename="camel"):
    enable: bool | None = True
    data: Commands | None = None
    trigger: str | None = None
    no_pass: bool | None = None


class AutoEvent(Struct, rename="camel"):
    condition: str | None = None
    current_floor: bool | None = None
    multi_execute: bool | None = None
    data: Commands | None = None


class Change(Struct, rename="camel"):
    floor_id: str
    stair: str | None = None
    loc: tuple[int | str, int | str] | None = None


class Level(Definition, rename="camel"):
    map: list[list[int]]
    can_fly_to: bool | None = True
    can_fly_from: bool | None = None
    cannot_move_directly: bool = False
    ratio: float = 1
    item_ratio: float = field(name="item_ratio", default=1)  # its name in older versions
    events: dict[str, Commands | Event | str | None] = {}
    change_floor: dict[str, Change | None] = {}
    after_battle: dict[str, Commands | None] = {}
    after_get_item: dict[str, Commands | Event | None] = {}
    after_open_door: dict[str, Commands | None] = {}
    up_floor: tuple[int, int] | None = None
    down_floor: tuple[int, int] | None = None
    fly_point: tuple[int, int] | None = None
    auto_event: dict[str, dict[str, AutoEvent | None] | None] = {}
    # These are read only to refuse them if they change play.
    before_battle: dict[str, Commands | None] = {}
    cannot_move: dict[str, list[str] | None] = {}
    cannot_move_in: dict[str, list[str] | None] = {}
    first_arrive: Commands | None = None
    each_arrive: Commands | None = None
    parallel_do: str = ""
    bgmap: list[list[int]] = []
    fgmap: list[list[int]] = []

    @property
    def allows_taking_off(self) -> bool:
        """Older engines have only `canFlyTo`, for both."""
        return bool(self.can_fly_to if self.can_fly_from is None else self.can_fly_from)


class Choice(Definition):
    need: str | None = None
    action: Commands = []
    condition: str | None = None
    disabled: bool = field(name="_disabled", default=False)


class Shop(Definition):
    id: str
    choices: list[Choice] | None = None


class Place(Struct):
    x: int
    y: int


class Hero(Definition):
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
    name: str | None = None
    title: str | None = None
    version: str | int | float | None = None
    shops: list[Shop] = []
    start_canvas: Commands | None = None
    start_text: Commands | None = None


class Difficulty(Struct):
    name: str | None = None
    hard: int | None = None
    action: Commands | None = None


class Main(Struct, rename="camel"):
    floor_ids: list[str]
    level_choose: list[Difficulty | list[str]] | None = None
    floor_partitions: list[Any] | None = None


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
    doubtful_code: dict[str, str] = {}  # for each file of code that might change play, why
    guesses: bool = False  # a condition that is not understood is followed both ways, which finds too much

    @property
    def level_ids(self) -> list[str]:
        return self.data.main.floor_ids

    @property
    def replay_name(self) -> str:
        """What a replay calls this game."""
        return self.data.first_data.name or self.data.first_data.title or self.name

    def tile_numbered(self, number: int) -> Tile:
        if not number:
            return GROUND
        if not (tile := self.tiles.get(number)):
            is_wall = number >= _FIRST_TILESET_NUMBER or number == AIR_WALL
            return WALL if is_wall else Tile(id=f"number {number}", obstacles=["is missing"])
        return tile if tile.no_pass is None else msgspec.structs.replace(tile, can_pass=not tile.no_pass)

    def level_number(self, name: str) -> int:
        """The index of the level that has this id, in upper or lower case, or this number."""
        ids = [level_id.casefold() for level_id in self.level_ids]
        if name.casefold() in ids:
            return ids.index(name.casefold())
        if name.isdecimal() and len(name) < 9 and int(name) < len(ids):
            return int(name)
        raise InputError(f"{self.name} has no floor {name[:40]!r}; its floors are {', '.join(self.level_ids)}")


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', error)}", "unreadable") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"larger than the limit of {MAX_FILE_BYTES:,} bytes", "too_large")
    return decode_text(data)


def _read(path: Path) -> dict[str, Any]:
    if not (text := _text(path)).strip():
        raise InputError("the file is empty", "empty")
    if not isinstance(value := literal(assigned_node(text)), dict):
        raise InputError("not part of a mota-js project: its value must be an object")
    return value


def _convert(value: object, kind: type[_T]) -> _T:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"not part of a mota-js project: {error}") from None


_D = TypeVar("_D", Tile, Enemy, Item)


def _definitions(table: dict[str, Any], kind: type[_D]) -> dict[str, _D]:
    """A malformed definition is kept, and becomes an obstacle only if play can meet it."""
    found = {}
    for name, value in table.items():
        try:
            found[name] = msgspec.convert(vetted(value, kind), kind, strict=False)
        except msgspec.ValidationError as error:
            found[name] = kind(obstacles=[f"is malformed: {error}"])
    return found


def _vetted_shop(shop: Any) -> Any:
    """An offer that is not shown cannot be bought, so its `condition` is treated as part of its `need`."""
    if isinstance(shop, dict) and isinstance(shop.get("choices"), list):
        shop["choices"] = [vetted(choice, Choice) for choice in shop["choices"]]
        for choice in shop["choices"]:
            if isinstance(choice, dict) and (
                condition := "false" if choice.get("_disabled") else choice.get("condition")
            ):
                choice["need"] = f"({condition}) && ({choice.get('need') or 'true'})"
    return vetted(shop, Shop)


def _data(path: Path) -> Data:
    value = _read(path)
    if isinstance(first := value.get("firstData"), dict):
        first["hero"] = vetted(with_exp(first.get("hero")), Hero)
        shops = first.get("shops") or []
        first["shops"] = [_vetted_shop(shop) for shop in shops] if isinstance(shops, list) else shops
    data = _convert(value, Data)
    if not 0 < len(data.main.floor_ids) <= MAX_LEVELS or any("/" in name for name in data.main.floor_ids):
        raise InputError(f"main.floorIds must hold 1 to {MAX_LEVELS} plain names")
    return data


def _level(path: Path) -> Level:
    value = _read(path)
    for table in value.get("events"), value.get("afterGetItem"):
        if isinstance(table, dict):
            table |= {place: vetted(event, Event) for place, event in table.items()}
    level = _convert(vetted(value, Level), Level)
    if not level.map or not level.map[0] or len(set(map(len, level.map))) > 1:
        raise InputError("the map is empty, or its rows differ in length")
    return level


def project_name(folder: Path) -> str:
    """Every game calls this folder `project`, so then the folder above it gives the name."""
    folder = folder.resolve()
    return printable(folder.parent.name if folder.name == "project" else folder.name)


def read_project(folder: Path) -> Project:
    if not (folder / "data.js").exists() and (folder / "project").is_dir():
        folder /= "project"
    obstacles, levels = Obstacles(), []
    with obstacles.noting("data.js"):
        data = _data(folder / "data.js")
    obstacles.refuse()
    is_old = False
    with obstacles.noting("items.js"):
        is_old = has_old_items(table := _read(folder / "items.js"))
        items = _definitions(merged_items(table) if is_old else table, Item)
    with obstacles.noting("maps.js"):
        table = {n: with_door_keys(tile) if is_old else tile for n, tile in _read(folder / "maps.js").items()}
        tiles = {int(n): tile for n, tile in _definitions(table, Tile).items() if n.isdecimal() and len(n) < 18}
    with obstacles.noting("enemys.js"):
        enemies = _definitions({name: with_exp(one) for name, one in _read(folder / "enemys.js").items()}, Enemy)
    for name in data.main.floor_ids:
        with obstacles.noting(f"floors/{name}.js"):
            levels.append(_level(folder / "floors" / f"{name}.js"))
    doubtful_code = {}
    for name in own_code.FILES:
        with obstacles.noting(name):
            if (folder / name).exists() and (cause := own_code.unrecognised(name, _text(folder / name))):
                doubtful_code[name] = cause
    obstacles.refuse()
    return Project(project_name(folder), data, tiles, enemies, items, levels, doubtful_code)
