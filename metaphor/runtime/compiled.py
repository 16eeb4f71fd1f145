"""Numba kernels: compiled once, cached on disk, and free of the GIL."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    return _compile(function)


def inner_kernel(function: Function) -> Function:
    """For a step of a hot loop. It may not make arrays, so it need not count references to any."""
    return _compile(function, _nrt=False, forceinline=True)


def float_kernel(function: Function) -> Function:
    """A kernel that may fuse multiplications with additions."""
    return _compile(function, fastmath={"contract"})


def summing_kernel(function: Function) -> Function:
    """A kernel that may also reorder its sums, so that they vectorise."""
    return _compile(function, fastmath={"contract", "reassoc", "nsz", "nnan", "ninf"})


def _compile(function: Function, **options: Any) -> Function:
    # Numba caches beside the source or, where that is read-only, in the user's cache folder.
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast("Function", numba.njit(cache=True, **options)(function))
    except RuntimeError:  # The package is a zip, or no folder can be written.
        return cast("Function", numba.njit(**options)(function))


def _primitive(typer: Callable[..., Any]) -> Any:
    return intrinsic(typer)


def _load(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    address = builder.gep(array.data, [arguments[1]])
    return builder.load(builder.bitcast(address, kind.as_pointer()), align=1)


# Unchecked reads from a byte array, at any alignment. The array needs 64 bytes of padding.


@_primitive
def byte_at(_context: Any, data: Any, position: Any) -> Any:
    return types.uint8(data, types.intp), partial(_load, kind=ir.IntType(8))


@_primitive
def eight_bytes_at(_context: Any, data: Any, position: Any) -> Any:
    return types.uint64(data, types.intp), partial(_load, kind=ir.IntType(64))


@_primitive
def places_of(_context: Any, data: Any, position: Any, byte: Any) -> Any:
    """A bit for each of the next 64 bytes that equals `byte`, by one vector comparison."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 64)
        single = builder.insert_element(vector(None), arguments[2], ir.IntType(32)(0))
        repeated = builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), 64)(None))
        equal = builder.icmp_unsigned(
            "==", _load(context, builder, signature, arguments, vector), repeated
        )
        return builder.bitcast(equal, ir.IntType(64))

    return types.uint64(data, types.intp, types.uint8), generate


@_primitive
def lowest_bit(_context: Any, bits: Any) -> Any:
    """Its position; 64 if there is none."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.intp(types.uint64), generate
