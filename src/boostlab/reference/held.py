"""Hand kernels a tuple of many arrays for the price of one pointer.

Numba inspects and unpacks every array of a tuple at every call, which takes longer than growing
a small tree. A held tuple is unpacked once.
"""

from typing import Any, Generic, TypeVar

import numpy as np
from numba import typeof, types
from numba.core.registry import cpu_target
from numba.extending import NativeValue, intrinsic, models, register_model, unbox

from boostlab.reference.arrays import Array
from boostlab.reference.compiled import kernel

T = TypeVar("T")
_KNOWN: dict[Any, tuple[Any, int]] = {}


class Held(Generic[T]):
    """In a kernel, `contents(held)` is the tuple. Its arrays are shared, not copied."""

    def __init__(self, value: T) -> None:
        if (shape := _shape(value)) not in _KNOWN:  # `typeof` takes a millisecond
            kind, context = typeof(value), cpu_target.target_context
            _KNOWN[shape] = _HeldType(kind), context.get_abi_sizeof(context.get_data_type(kind))
        self.value, (self._numba_type_, size) = value, _KNOWN[shape]
        self._unpacked = np.empty(size, np.uint8)
        self.address = self._unpacked.ctypes.data
        _unpack(value, self._unpacked)


def _shape(value: Any) -> Any:
    """All that decides a value's type in Numba."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    return (type(value), *map(_shape, value)) if isinstance(value, tuple) else type(value)


class _HeldType(types.Type):
    def __init__(self, contents: Any) -> None:
        self.contents = contents
        super().__init__(f"Held({contents})")

    @property
    def key(self) -> Any:
        return self.contents


register_model(_HeldType)(models.OpaqueModel)


@unbox(_HeldType)
def _unbox(_: Any, held: Any, unboxing: Any) -> Any:
    python = unboxing.pyapi
    address = python.object_getattr_string(held, "address")
    pointer = python.long_as_voidptr(address)
    python.decref(address)
    return NativeValue(pointer)


def _pointer_to(kind: Any, context: Any, builder: Any, pointer: Any) -> Any:
    return builder.bitcast(pointer, context.get_data_type(kind).as_pointer())


@intrinsic
def contents(_: Any, held: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _pointer_to(held.contents, context, builder, arguments[0])
        return context.unpack_value(builder, held.contents, pointer)

    return held.contents(held), generate


@intrinsic
def _write(_: Any, value: Any, memory: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = context.make_array(memory)(context, builder, arguments[1]).data
        pointer = _pointer_to(value, context, builder, start)
        context.pack_value(builder, value, arguments[0], pointer)

    return types.void(value, memory), generate


@kernel
def _unpack(value: Any, memory: Array) -> None:
    _write(value, memory)
