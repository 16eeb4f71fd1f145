"""Numba kernels: compiled once, cached on disk, and free of the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    return _compile(function)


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


def _loader(bits: int, result: Any) -> Any:
    def typer(_context: Any, data: Any, position: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            array = context.make_array(signature.args[0])(context, builder, arguments[0])
            address = builder.gep(array.data, [arguments[1]])
            pointer = builder.bitcast(address, ir.IntType(bits).as_pointer())
            return builder.load(pointer, align=1)

        return result(data, types.intp), generate

    return intrinsic(typer)


# Unchecked reads from a byte array, at any alignment. The array needs eight bytes of padding.
byte_at = _loader(8, types.uint8)
eight_bytes_at = _loader(64, types.uint64)
