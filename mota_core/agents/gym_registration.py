"""Makes the environment's id known to Gymnasium, whichever of the two packages is imported first.

`gymnasium.make("mota_core:...")` only imports `mota_core`, which does nothing the second time, and Gymnasium has no
plug-ins. Importing Gymnasium here would slow every job down. So if it is not loaded yet, we wait until it is.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

ENVIRONMENT_ID = "MagicTower-v0"
_ENTRY_POINT = "mota_core.lab.environment.magic_tower:MagicTower"


def _register(gymnasium: ModuleType) -> None:
    if ENVIRONMENT_ID not in gymnasium.registry:
        gymnasium.register(ENVIRONMENT_ID, _ENTRY_POINT)


class _AfterImport:
    """A finder that leaves the finding to the others, and registers once Gymnasium's own code has run."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:  # the loader of a zip serves other modules too
                    _register(module)

            spec.loader.exec_module = exec_module  # type: ignore[method-assign]
        return spec


def register_environment() -> None:
    if gymnasium := sys.modules.get("gymnasium"):
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _AfterImport())
