"""The shape of an event command, which commands only display, and which lists of them are endings."""

from typing import Any

import msgspec
from msgspec import Struct, field

from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.project import Choice, Commands
from mota_core.formats.mota_js.scripts import commands_of_function
from mota_core.game.errors import InputError

MAX_DEPTH = 40
_DISPLAY = {
    *("text", "autoText", "scrollText", "setText", "moveTextBox", "clearTextBox", "tip", "comment", "sleep"),
    *("waitAsync", "stopAsync", "animate", "stopAnimate", "playSound", "stopSound", "setVolume", "playBgm"),
    *("pauseBgm", "resumeBgm", "loadBgm", "freeBgm", "setBgmSpeed", "showImage", "showTextImage", "hideImage"),
    *("moveImage", "rotateImage", "scaleImage", "showGif", "setCurtain", "screenFlash", "setWeather", "vibrate"),
    *("update", "showStatusBar", "hideStatusBar", "showHero", "hideHero", "showui", "hideui", "setHeroOpacity"),
    *("setHeroIcon", "setViewport", "lockViewport", "showFloorImg", "hideFloorImg", "showBgFgMap", "hideBgFgMap"),
    *("setBlockOpacity", "setBlockFilter", "turnBlock", "follow", "unfollow", "autoSave", "forbidSave", "callBook"),
    *("callSave", "clearMap", "setAttribute", "setFilter", "setGlobalAttribute", "setNameMap", "fillText"),
    *("fillBoldText", "fillRect", "fillPolygon", "fillEllipse", "fillArc", "strokeRect", "strokePolygon"),
    *("strokeEllipse", "strokeArc", "drawLine", "drawArrow", "drawImage", "drawIcon", "drawSelector"),
    *("drawBackground", "drawTextContent"),
}
_NEVER_STOP = {"hide", "show", "setBlock", "setEnemy", "addItem", "move", "break", "win"}


class Command(Struct, rename="camel"):
    type: str
    name: str = ""
    id: str = ""
    text: Any = None
    operator: str | None = None
    value: str | int | float | bool | None = None
    condition: str | bool | int = ""
    if_true: Commands = field(name="true", default_factory=list)
    if_false: Commands = field(name="false", default_factory=list)
    yes: Commands = []
    no: Commands = []
    choices: list[Choice] = []
    default: bool = False
    timeout: int = 0
    function: str = ""
    data: Commands = []
    action: Commands = []
    loc: list[int | list[int]] | None = None
    floor_id: str | None = None
    stair: str | None = None
    number: str | int = 0
    keep: bool = False
    need_key: bool = False
    open: bool = False

    def menu(self) -> list[Choice]:
        """The answers that the player can give, with the default one first."""
        if self.type == "confirm":
            return [Choice(action=way) for way in ((self.yes, self.no) if self.default else (self.no, self.yes))]
        return [choice for choice in self.choices if not choice.disabled]


def parsed(commands: Commands) -> list[Command]:
    """Parse the commands, and drop those that only display. One that cannot be read becomes the command `refuse`."""
    found = []
    for command in commands:
        kind = str(command.get("type")) if isinstance(command, dict) else ""
        if command is None or isinstance(command, str) or kind in _DISPLAY or (kind and command.get("_disabled")):
            continue
        try:
            given = {name: value for name, value in command.items() if value is not None} if kind else command
            found.append(msgspec.convert(given, Command, strict=False))
        except msgspec.ValidationError as error:
            found.append(Command("refuse", text=f"the command {kind[:40]!r} is not understood: {error}"))
    return [command for command in found if command.type != "wait" or command.data]


def always_wins(commands: Commands, depth: int = 0) -> bool:
    """Whether the commands are an ending. Whatever else an ending does, such as offering leaderboards, is ignored."""
    if depth > MAX_DEPTH:
        return False
    listed = parsed(commands)
    for index, command in enumerate(listed):
        ways = [command.if_true, command.if_false] if command.type == "if" else []
        if command.type in ("choices", "confirm") and not command.timeout and _open_answers(command):
            ways = [choice.action for choice in command.menu()]
        if command.type == "win" or (ways and all(always_wins(way, depth + 1) for way in ways)):
            return all(_carries_on(earlier, depth) for earlier in listed[:index])
    return False


def _open_answers(menu: Command) -> list[Commands]:
    return [choice.action for choice in menu.menu() if not choice.need and not choice.condition]


def _carries_on(command: Command, depth: int) -> bool:
    """Whether the player can surely get past it, alive."""

    def all_do(commands: Commands) -> bool:
        return depth < MAX_DEPTH and all(_carries_on(inner, depth + 1) for inner in parsed(commands))

    if command.type in ("setValue", "addValue"):
        adds = command.type == "addValue" or command.operator == "+="
        may_kill = "-" in str(command.value) or str(command.value) == "0" or command.operator == "-="
        return command.name != "status:hp" or not (may_kill or (adds and not str(command.value).isdecimal()))
    if command.type in ("choices", "confirm"):
        return any(map(all_do, _open_answers(command)))
    if command.type == "function":
        try:
            return all_do(commands_of_function(command.function))
        except InputError:
            return False
    if command.type in ("if", "while", "dowhile", "insertAction", "previewUI"):
        return all_do([*command.if_true, *command.if_false, *command.data, *command.action])
    return command.type in _NEVER_STOP or (command.type in ("openDoor", "changePos") and not command.need_key)


def refusal_of(command: Command) -> InputError:
    if command.type == "refuse":
        return unsupported(str(command.text))
    return unsupported(f"the command {command.type[:40]!r} would change play, and is not understood")
