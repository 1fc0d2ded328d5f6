"""Operations that Numba does not offer. Each is written twice: in plain Python, and as LLVM instructions.

The Python versions run under NUMBA_DISABLE_JIT=1, so that kernels can be debugged and their coverage measured. They
return `np.int64`, which, like a compiled integer, treats bit 63 as the sign.
"""

import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mota_core.jit.arrays import Int, Ints
from mota_core.jit.compiler import compile_worker

_Function = TypeVar("_Function", bound=Callable[..., Any])
_WORD = 1 << 64

# When compiled, this is a number. In plain Python, it is an object that stands in for what the number points to.
Address = Any


def _compiled_as(definition: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """Replace a Python function by a Numba intrinsic, unless the JIT is off."""

    def decorate(function: _Function) -> _Function:
        return function if numba.config.DISABLE_JIT else cast(_Function, intrinsic(definition))

    return decorate


def _as_int64(value: int) -> int:
    """The lowest 64 bits, read as a signed number."""
    return cast(int, np.int64((value + _WORD // 2) % _WORD - _WORD // 2))


def _llvm_trailing_zeros(typing_context: Any, word: Any) -> Any:
    def build(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], target.get_constant(types.boolean, 0))

    return types.int64(types.int64), build


@_compiled_as(_llvm_trailing_zeros)
def trailing_zeros(word: Int) -> int:
    """The index of the lowest set bit, or 64 if there is none."""
    return _as_int64((int(word) & -int(word) or _WORD).bit_length() - 1)


def _llvm_popcount(typing_context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda target, builder, signature, arguments: builder.ctpop(*arguments)


@_compiled_as(_llvm_popcount)
def popcount(word: Int) -> int:
    """The number of set bits."""
    return _as_int64((int(word) % _WORD).bit_count())


def _llvm_sum(typing_context: Any, one: Any, other: Any) -> Any:
    return types.int64(types.int64, types.int64), lambda target, builder, signature, arguments: builder.add(*arguments)


@_compiled_as(_llvm_sum)
def wrapping_sum(one: Int, other: Int) -> int:
    """A sum that may overflow. Numba's own `+` and `-` let the compiler assume that they never do."""
    return _as_int64(int(one) + int(other))


def _llvm_product(typing_context: Any, one: Any, other: Any) -> Any:
    return types.int64(types.int64, types.int64), lambda target, builder, signature, arguments: builder.mul(*arguments)


@_compiled_as(_llvm_product)
def wrapping_product(one: Int, other: Int) -> int:
    """A product that may overflow. Numba's own `*` lets the compiler assume that it never does."""
    return _as_int64(int(one) * int(other))


def _llvm_address_of(typing_context: Any, job: Any) -> Any:
    def build(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(cgutils.alloca_once_value(builder, arguments[0]), cgutils.intp_t)

    return types.intp(job), build


@_compiled_as(_llvm_address_of)
def address_of(job: tuple[object, ...]) -> Address:
    """A pointer to the job, which a worker reads as `pointer[0]`. It is valid until the calling kernel returns."""
    return (job,)


def _llvm_call_worker(typing_context: Any, worker: Any, job: Any, part: Any) -> Any:
    def build(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, cgutils.intp_t])
        pointer = builder.inttoptr(arguments[1], cgutils.voidptr_t)
        builder.call(builder.inttoptr(arguments[0], function.as_pointer()), [pointer, arguments[2]])
        return target.get_dummy_value()

    return types.void(types.intp, types.intp, types.intp), build


@_compiled_as(_llvm_call_worker)
def call_worker(worker: Address, job: Address, part: int) -> None:
    worker(job, part)


def worker_for(function: Callable[[Any, int], None], job: tuple[object, ...]) -> Address:
    """The address of `function(pointer to job, part)`, compiled for jobs of this one's type. Call it from Python."""
    return function if numba.config.DISABLE_JIT else compile_worker(function, job)


def _llvm_call_formula(
    typing_context: Any, formula: Any, monster: Any, hp: Any, atk: Any, defense: Any, mdef: Any
) -> Any:
    def build(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function = ir.FunctionType(ir.IntType(64), [argument.type for argument in arguments[1:]])
        # Told that the call changes no memory, the compiler keeps its callers' values in registers across it.
        return builder.call(
            builder.inttoptr(arguments[0], function.as_pointer()), arguments[1:], attrs=("readonly", "nounwind")
        )

    return types.int64(types.intp, monster, types.int64, types.int64, types.int64, types.int64), build


@_compiled_as(_llvm_call_formula)
def call_formula(formula: Address, monster: Any, hp: Int, atk: Int, defense: Int, mdef: Int) -> int:
    """Call the damage formula through its address, which comes from `Formula.address`."""
    return cast(int, formula(monster, hp, atk, defense, mdef))


def _llvm_copy_record(typing_context: Any, record: Any) -> Any:
    def build(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        copy = cgutils.alloca_once(builder, arguments[0].type.pointee)
        cgutils.raw_memcpy(builder, copy, arguments[0], cgutils.intp_t(record.size), 1)
        return copy

    return record(record), build


@_compiled_as(_llvm_copy_record)
def copy_record(record: Any) -> Any:
    """A copy that is valid until the calling kernel returns."""
    return np.array([record]).view(np.recarray)[0]


def _llvm_nanoseconds(typing_context: Any, clock: Any) -> Any:
    def build(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        reading = cgutils.alloca_once(builder, ir.ArrayType(cgutils.intp_t, 2))
        kind = ir.FunctionType(cgutils.int32_t, [cgutils.int32_t, reading.type])
        read_clock = cgutils.get_or_insert_function(builder.module, kind, "clock_gettime")
        builder.call(read_clock, [builder.trunc(arguments[0], cgutils.int32_t), reading])
        seconds, rest = cgutils.unpack_tuple(builder, builder.load(reading), 2)
        return builder.add(builder.mul(seconds, cgutils.intp_t(10**9)), rest)

    return types.intp(types.intp), build


@_compiled_as(_llvm_nanoseconds)
def nanoseconds(clock: int) -> int:
    """The reading of a clock, such as `time.CLOCK_MONOTONIC`."""
    return time.clock_gettime_ns(clock)


def _llvm_prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def build(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        entry = builder.gep(target.make_array(array)(target, builder, arguments[0]).data, [arguments[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read_data = [cgutils.int32_t(number) for number in (0, 3, 1)]
        builder.call(hint, [builder.bitcast(entry, cgutils.voidptr_t), *to_read_data])
        return target.get_dummy_value()

    return types.void(array, types.intp), build


@_compiled_as(_llvm_prefetch)
def prefetch(array: Ints, index: Int) -> None:
    """Ask the CPU to fetch an entry of a contiguous array into its cache."""
