"""Which things and flags the hero may hold: those to which the engine gives no power of its own."""

from mota_core.formats.mota_js.accepted import DISPLAY_FLAGS
from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.project import Item, Project

# The monster book only displays, and flying is modelled.
_KNOWN_USES = {"book", "fly"}
_PASSIVE_POWERS = {"coin": "doubles the gold from fights"}
_ENGINE_FLAGS = {"poison", "weak", "curse", "skill", "enemyInfo", "enemyOnPoint", "equipInfo", "globalFlags", "debug"}


def item_named(project: Project, name: str) -> Item:
    if name not in project.items:
        raise unsupported(f"items.js lacks the item {name[:40]!r}")
    if obstacles := project.items[name].obstacles:
        raise unsupported(f"the item {name} in items.js {'; '.join(obstacles)}")
    return project.items[name]


def check_holdable(project: Project, name: str) -> None:
    if name in _KNOWN_USES:
        return
    item = item_named(project, name)
    if name in _PASSIVE_POWERS:
        raise unsupported(f"the item {name} {_PASSIVE_POWERS[name]}, which is not supported")
    if item.cls not in ("constants", "tools", "keys") or item.use_item_effect or item.use_item_event:
        raise unsupported(f"the item {name} can be used or worn, which is not supported")


def check_settable(flag: str) -> None:
    if flag in _ENGINE_FLAGS or (flag.startswith("__") and not flag.startswith(DISPLAY_FLAGS)):
        raise unsupported(f"flag:{flag} changes the engine's rules, which is not supported")
