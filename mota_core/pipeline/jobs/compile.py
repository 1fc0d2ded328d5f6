"""Compiles the kernels once, before jobs that would otherwise each do so."""

from pathlib import Path

from mota_core.fingerprint import kernel_cache
from mota_core.pipeline import work

# Between them they reach every kernel that an ordinary run needs: states of one word, and of several.
_WARM_UP = """
map = "@ k {} Z"
hero = {{ hp = 500, atk = 2 }}
items.k = {{ hp = 1 }}
monsters.m = {{ hp = 4, atk = 1, def = 0 }}
monsters.Z = {{ hp = 4, atk = 1, def = 0, boss = true }}
"""


def compile_kernels(name: str) -> None:
    done = kernel_cache() / "warm"
    if not done.exists():
        work.say("compile: building the kernels, which is needed once after they change")
        _exercise()
        done.parent.mkdir(parents=True, exist_ok=True)
        done.touch()
    work.save(Path("compiled", name), None)


def _exercise() -> None:
    from mota_core.analysis.floor_rows import floor_row, route_rows
    from mota_core.analysis.judge import judge
    from mota_core.formats.floors.drawn import read_drawn
    from mota_core.game.episode import Episode, Turn
    from mota_core.game.pieces import Position
    from mota_core.values.value_table import solve_floor

    for length in (1, 40):
        table = solve_floor(read_drawn(_WARM_UP.format("m" * length), "warm-up"), 10_000)
        floor_row(table)
        route_rows(table)
        episode = Episode("warm-up", "", None, (Turn(1, None, 0, 1, 0),), logged_damage=((Position(0, 2, 0), 1),))
        judge(table, [episode], [""], [""])
