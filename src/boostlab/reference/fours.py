"""Four floats in one vector register, for loops that the compiler cannot vectorise unaided."""

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from boostlab.reference.instructions import address

Four: TypeAlias = Any
_VECTOR = ir.VectorType(ir.DoubleType(), 4)


class _FourType(types.Type):
    def __init__(self) -> None:
        super().__init__("Four")


@register_model(_FourType)
class _FourModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_FOUR = _FourType()


@intrinsic
def zeros(_: Any) -> Any:
    return _FOUR(), lambda *_: ir.Constant(_VECTOR, [0.0] * 4)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """array.flat[index : index + 4]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = address(context, builder, signature, arguments, _VECTOR)
        return builder.load(pointer, typ=_VECTOR, align=8)

    return _FOUR(array, types.uint64), generate


@intrinsic
def store(_: Any, array: Any, index: Any, four: Any) -> Any:
    """array.flat[index : index + 4] = four."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = address(context, builder, signature, arguments, _VECTOR)
        builder.store(arguments[2], pointer, align=8)

    return types.void(array, types.uint64, _FOUR), generate


@intrinsic
def lane(_: Any, four: Any, place: Any) -> Any:
    """four[place]."""
    return types.float64(_FOUR, types.int32), lambda _, b, __, values: b.extract_element(*values)


def _of_two(instruction: Callable[..., Any]) -> Any:
    @intrinsic
    def operation(_: Any, first: Any, second: Any) -> Any:
        return _FOUR(_FOUR, _FOUR), lambda _, builder, __, fours: instruction(builder, *fours)

    return operation


plus, minus = _of_two(ir.IRBuilder.fadd), _of_two(ir.IRBuilder.fsub)


def picking(*places: int) -> Any:
    """The operation that lays two fours end to end, and picks these four of the eight."""
    mask = ir.Constant(ir.VectorType(ir.IntType(32), 4), list(places))
    return _of_two(lambda builder, first, second: builder.shuffle_vector(first, second, mask))
