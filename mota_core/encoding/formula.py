"""Compiles a damage formula, the built-in one or a user's, so that kernels can call it through its address."""

import dis
import re
from functools import cache, cached_property
from types import FunctionType
from typing import Any, cast

import numba
from numba.extending import register_jitable

from mota_core.engine.damage import damage
from mota_core.engine.layout import FIGHTER, FORMULA_FAILED, IMPOSSIBLE
from mota_core.formats.engine_file import Damage, formula_fingerprint, formula_in, functions_in, place_of
from mota_core.game.errors import InputError
from mota_core.game.floor import Engine
from mota_core.jit.arrays import Ints, Records
from mota_core.jit.compiler import compile_callback, kernel
from mota_core.jit.intrinsics import Address, call_formula, copy_record

_ARGUMENTS = numba.from_dtype(FIGHTER), *[numba.int64] * 4
# A division by zero or a wrong index raises an error, as it would in Python. Nothing may allocate memory.
_OPTIONS = {"error_model": "python", "boundscheck": True, "_nrt": False}


def _cost(monster: Any, hp: int, atk: int, defense: int, mdef: int) -> int:
    """The formula gets its own copy of the monster, which it may change."""
    try:
        cost = damage(copy_record(monster), hp, atk, defense, mdef) | 0  # this does not compile for a fraction
    except Exception:
        return FORMULA_FAILED
    return IMPOSSIBLE if cost < 0 else min(cost, IMPOSSIBLE)


def _callback(monster: Any, hp: int, atk: int, defense: int, mdef: int) -> int:
    """Only code with Numba's runtime may catch errors. If this had it, each process would have to start it."""
    return damage(monster, hp, atk, defense, mdef)


def _at_one_hp(monster: Any, hp: int, atk: int, defense: int, mdef: int) -> int:
    return damage(monster, 1, atk, defense, mdef)


def _calling(formula: Damage, template: Damage) -> Damage:
    """A copy of one of the functions above, in which `damage` is this formula."""
    return cast(Damage, FunctionType(template.__code__, globals() | {"damage": formula}))


@cache
def _allow_in_kernels(function: FunctionType) -> None:
    register_jitable(forceinline=True, **_OPTIONS)(function)


class Formula:
    def __init__(self, function: Damage) -> None:
        self.function = function

    @cached_property
    def address(self) -> Address:
        """Raises `InputError`, with the line, if Numba cannot compile the formula."""
        callback = _calling(cost := _calling(self.function, _cost), _callback)
        if numba.config.DISABLE_JIT:
            return callback
        fingerprint = vars(callback)["formula_fingerprint"] = formula_fingerprint(self.function)
        register_jitable(forceinline=True, _nrt=True)(cost)
        for function in functions_in(self.function):
            _allow_in_kernels(function)
        # Numba names machine code after these, so two engines would clash, and it imports the module to load the code.
        for part in functions_in(callback):
            if part.__globals__ is not damage.__globals__:
                part.__module__, part.__qualname__ = __name__, f"{part.__name__}_{fingerprint}"
        try:
            return compile_callback(callback, numba.int64(*_ARGUMENTS))
        except Exception as error:  # Numba also raises plain errors for Python that it does not know
            raise InputError(self._why_not_compiled(error)) from None

    def _why_not_compiled(self, error: Exception) -> str:
        """Compiled by itself, the formula gets a message about its own lines and not about our call of it."""
        try:
            alone = numba.njit(_ARGUMENTS, **_OPTIONS)(self.function)
        except Exception as own_error:
            error = own_error
        else:
            if not isinstance(result := alone.nopython_signatures[0].return_type, numba.types.Integer):
                advice = "return a whole number on every path, and round a fraction with int()"
                return f"{place_of(self.function)}: damage can return {result}; {advice}"
        text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        files = "|".join(re.escape(f.__code__.co_filename) for f in functions_in(self.function) if f is not damage)
        place = re.search(rf"({files})(?: \(|\", line )(\d+)", text)
        causes = (line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Failed in"))
        where = f"{place[1]}, line {place[2]}" if place else place_of(self.function)
        for code in (function.__code__ for function in functions_in(self.function)):
            for step in dis.get_instructions(code):  # for an unknown name, Numba gives only the function's first line
                if f"name '{step.argval}' is not defined" in text and step.positions:
                    where = f"{code.co_filename}, line {step.positions.lineno}"
        return f"{where}: Numba cannot compile this: {next(causes, type(error).__name__)}"

    @cached_property
    def at_one_hp(self) -> "Formula":
        """The formula in which each fight costs what it would for a hero with 1 HP."""
        return Formula(_calling(self.function, _at_one_hp))


@cache
def formula_of(engine: Engine | None) -> Formula:
    return Formula(formula_in(engine) if engine else damage)


@kernel
def one_cost(formula: Address, monsters: Records, hp: int, atk: int, defense: int, mdef: int) -> int:
    return call_formula(formula, monsters[0], hp, atk, defense, mdef)


@kernel
def fill_costs(
    formula: Address, monsters: Records, atk: int, hps: Ints, defenses: Ints, mdefs: Ints, costs: Ints
) -> None:
    """What the first monster costs at each HP, DEF and MDEF."""
    for h in range(len(hps)):
        for d in range(len(defenses)):
            for m in range(len(mdefs)):
                costs[h, d, m] = call_formula(formula, monsters[0], hps[h], atk, defenses[d], mdefs[m])
