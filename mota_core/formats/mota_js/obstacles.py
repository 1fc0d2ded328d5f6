"""Which fields of a project are accepted without being read, and the list of all that stands in the way."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from msgspec import Struct, structs

from mota_core.game.errors import InputError

_WITHOUT_EFFECT = {
    # Breaking a wall takes a tool, which is refused.
    "Tile": {"name", "animate", "faceIds", "bigImage", "canBreak", "idnum"},
    "Enemy": {
        *("id", "name", "description", "displayIdInBook", "bigImage", "notBomb"),
        # The strengths of abilities and settings that are themselves refused.
        *("point", "zone", "repulse", "laser", "range", "zoneSquare"),
        *("hpBuff", "atkBuff", "defBuff", "haloRange", "haloSquare", "haloAdd"),
    },
    "Item": {
        *("id", "name", "text", "itemEffectTip", "hideInToolbox", "hideInReplay", "canUseItemEffect"),
        *("equip", "equipCondition"),
    },
    "Event": {"displayDamage", "opacity", "filter", "animate"},
    "Level": {
        *("floorId", "title", "name", "width", "height", "images", "bgm", "color", "weather", "defaultGround"),
        *("cannotViewMap", "canUseQuickShop", "underGround"),
    },
    "Shop": {"text", "textInList", "mustEnable", "disablePreview"},
    "Choice": {"text", "icon", "color"},
    "Hero": {"image", "animate", "name", "lv", "hpmax", "mana", "manamax", "followers", "steps"},
}
SETTINGS = {
    *("statusBarItems", "autoScale", "extendToolbar", "itemFirstText", "equipboxButton", "startUsingCanvas"),
    *("statusCanvas", "enableEnemyPoint", "enableGentleClick", "ignoreChangeFloor", "enableMoveDirectly"),
    *("enableRouteFolding", "blurFg", "hideLeftStatusBar", "useLoop", "flyNearStair", "flyRecordPosition"),
    *("displayEnemyDamage", "displayCritical", "displayExtraDamage"),
    *("startDirectly", "statusCanvasRowsOnMobile", "iconInEquipbox", "checkConsole", "enableViewMaps"),
    *("canOpenBattleAnimate", "showBattleAnimateConfirm", "battleAnimate", "enableDisabledShop"),
    *("potionWhileRouting", "portalWithoutTrigger"),
    # These bear only on damage from the map, on hatred and on tools, which are all refused.
    *("betweenAttackMax", "betweenAttackCeil", "canGoDeadZone", "disableShopOnDamage", "hatredDecrease"),
    *("pickaxeFourDirections", "bombFourDirections", "snowFourDirections"),
}
STATUS_BAR = {
    *("enableFloor", "enableName", "enableLv", "enableHP", "enableMana", "enableAtk", "enableDef", "enableMDef"),
    *("enableMoney", "enableExp", "enableKeys", "enableGreenKey", "enablePZF", "enableDebuff", "enableSkill"),
    *("levelUpLeftMode", "enableExperience"),
}
MAX_PLACES_NAMED = 5

# Older engines list the status bar's entries among the settings.
SETTINGS |= STATUS_BAR
# The engine's own flags for looks, sound and controls. Some go on with the name of a floor or a tile.
DISPLAY_FLAGS = (
    *("__winskin_opacity__", "__bgm__", "__volume__", "__color__", "__weather__", "__hardColor__", "__nameMap__"),
    *("__heroOpacity__", "__opacity__", "__filter__", "__floorImg__", "__lockViewport__", "__itemHint__"),
    *("__replayText__", "__forbidSave__", "__noClickMove__", "__potionNoRouting__", "__quickLoadEquip__"),
)


@cache
def _accepted(kind: type[Struct]) -> set[str]:
    return {field.encode_name for field in structs.fields(kind)} - {"obstacles"} | _WITHOUT_EFFECT[kind.__name__]


def vetted(value: Any, kind: type[Struct]) -> Any:
    """Drop the fields that are null, which means absent, and add an obstacle for each field that is not accepted."""
    if not isinstance(value, dict):
        return value
    unknown = [name for name, held in value.items() if held and name not in _accepted(kind)]
    obstacles = [f"has the key {name[:40]!r}, which is not understood" for name in unknown]
    return {name: held for name, held in value.items() if held is not None} | {"obstacles": obstacles}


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
