"""Machine instructions that Numba has no name for, in LLVM's portable form. Only for kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_INT = ir.IntType(32)


def address(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any = None) -> Any:
    """Of array.flat[index], where these are the first two arguments; read as `kind`, if given."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    pointer = builder.gep(array.data, [arguments[1]])
    return builder.bitcast(pointer, kind.as_pointer()) if kind is not None else pointer


def _call(builder: Any, name: str, arguments: Any, flags: tuple[str, ...] = ()) -> Any:
    kind = ir.FunctionType(ir.DoubleType(), [argument.type for argument in arguments])
    function = builder.module.declare_intrinsic(name, [ir.DoubleType()], kind)
    return builder.call(function, arguments, fastmath=flags)


@intrinsic
def add_pair(_: Any, array: Any, index: Any, first: Any, second: Any) -> Any:
    """array.flat[index : index + 2] += first, second, in one vector instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), 2)
        pointer = address(context, builder, signature, arguments, vector)
        pair = ir.Constant(vector, ir.Undefined)
        for lane in range(2):
            pair = builder.insert_element(pair, arguments[2 + lane], _INT(lane))
        total = builder.fadd(builder.load(pointer, typ=vector, align=8), pair)
        builder.store(total, pointer, align=8)

    return types.void(array, types.uint64, types.float64, types.float64), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring array.flat[index] into the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = address(context, builder, signature, arguments, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, _INT, _INT, _INT])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
        builder.call(function, [pointer, _INT(0), _INT(3), _INT(1)])  # to read, to keep, as data

    return types.void(array, types.uint64), generate


@intrinsic
def peek(_: Any, array: Any, index: Any) -> Any:
    """array.flat[index], which may lie past the end of a slice, in the array it was cut from."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(address(context, builder, signature, arguments))

    return array.dtype(array, types.uint64), generate


@intrinsic
def larger(_: Any, first: Any, second: Any) -> Any:
    """The larger of two numbers, neither of them NaN. Unlike `max`, it lets a loop vectorise."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "llvm.maxnum", arguments, ("nnan", "nsz"))

    return types.float64(types.float64, types.float64), generate


@intrinsic
def add_in_any_order(_: Any, total: Any, term: Any) -> Any:
    """total + term, with leave to regroup a loop's terms so that it vectorises."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(*arguments, flags=("reassoc", "nsz"))

    return types.float64(types.float64, types.float64), generate


@intrinsic
def multiply_add(_: Any, first: Any, second: Any, term: Any) -> Any:
    """first * second + term, in one instruction where the processor has it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "llvm.fmuladd", arguments)

    return types.float64(types.float64, types.float64, types.float64), generate


@intrinsic
def atomic_add(_: Any, array: Any, index: Any, amount: Any) -> Any:
    """Add to an int64 that threads share, and return what it was. Earlier writes are published."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = address(context, builder, signature, arguments)
        return builder.atomic_rmw("add", pointer, arguments[2], "seq_cst")

    return types.int64(array, types.uint64, types.int64), generate


@intrinsic
def atomic_read(_: Any, array: Any, index: Any) -> Any:
    """Read an int64 that threads share, and with it all that its writer published."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = address(context, builder, signature, arguments)
        return builder.load_atomic(pointer, "acquire", 8, typ=ir.IntType(64))

    return types.int64(array, types.uint64), generate


@intrinsic
def atomic_replace(_: Any, array: Any, index: Any, old: Any, new: Any) -> Any:
    """Write `new` to an int64 that threads share, if it still holds `old`; return if it did."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = address(context, builder, signature, arguments)
        return builder.extract_value(builder.cmpxchg(pointer, *arguments[2:], "seq_cst"), 1)

    return types.boolean(array, types.uint64, types.int64, types.int64), generate
