"""Kernels: loops that Numba compiles, or loads from its cache, when they are first needed.

    kernel = Kernels("finding degrees", seconds=1)

    @kernel
    def degree(offsets: Int32s, vertex: int) -> int: ...

Declaring a kernel imports no Numba, so it can stand in its model's file. A kernel has one
signature, which is read from its parameters' annotations. Arrays are contiguous.

The kernels of a file are loaded together, and never on a model's clock: before the run if the model
names that file in `imports`, and otherwise at the first call. Naming it is quicker for many runs,
which then share one loading.
"""

import hashlib
import importlib
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from pickle import UnpicklingError
from types import CodeType, FunctionType
from typing import Annotated, Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from models.clock import off_the_clock

Function = TypeVar("Function", bound=Callable[..., Any])


def array_of(kind: DTypeLike, dimensions: int = 1) -> Callable[[], NDArray[Any]]:
    """A parameter's type is `Annotated` with a function that makes an example of it."""
    return lambda: np.empty((0,) * dimensions, kind)


Bools = Annotated[NDArray[np.bool_], array_of(np.bool_)]
Int32s = Annotated[NDArray[np.integer[Any]], array_of(np.int32)]
Int64s = Annotated[NDArray[np.int64], array_of(np.int64)]
Int32Rows = Annotated[NDArray[np.integer[Any]], array_of(np.int32, 2)]
Int64Rows = Annotated[NDArray[np.int64], array_of(np.int64, 2)]

# A kernel's `int` leaves 32 bits as they are, and a callee would be compiled for both widths.
as_int = cast(Callable[[Any], int], np.int64)


class Kernels:
    """The decorator for the compiled functions that Python calls. A file names it `kernel`.

    A user who has to wait is told the `purpose`, and that compiling takes about `seconds`.
    """

    def __init__(self, purpose: str, seconds: int) -> None:
        self._notice = f"Compiling the code for {purpose}, which takes about {seconds} s."
        self._members: list[_Kernel] = []
        self.are_loaded = False
        self._has_announced = False

    def __call__(self, function: Function) -> Function:
        self._members.append(_Kernel(function, self))
        return cast(Function, self._members[-1])

    def load(self) -> None:
        with off_the_clock():
            for member in self._members:
                _ = member.compiled
        self.are_loaded = True

    def announce(self, is_kept: bool) -> None:
        if self._has_announced:
            return
        self._has_announced = True
        if is_kept:
            outlook = "This happens once, and counts in no timing or limit."
        else:
            outlook = (
                "It cannot be saved, so this happens every time: "
                "set NUMBA_CACHE_DIR to a folder that you can write to."
            )
        print(self._notice, outlook, file=sys.stderr)


def inner(function: Function) -> Function:
    """For a function that only kernels call. It is compiled and cached as a part of them."""
    return cast(Function, _Inner(function))


def inner_without_allocation(function: Function) -> Function:
    """As `inner`, for one that makes no array. It then counts no references to those that it is
    given, which with a tuple of many arrays costs more than a small function does.
    """
    return cast(Function, _Inner(function, allocates=False))


def load(imports: Iterable[str]) -> None:
    """Imports the modules and loads their kernels, off the clock."""
    for name in imports:
        if name not in sys.modules:
            with off_the_clock():
                importlib.import_module(name)
        kernels = vars(sys.modules[name]).get("kernel")
        if isinstance(kernels, Kernels) and not kernels.are_loaded:
            kernels.load()


class _Inner:
    def __init__(self, function: Callable[..., Any], allocates: bool = True) -> None:
        self.function, self._allocates = function, allocates

    @cached_property
    def compiled(self) -> Any:
        import numba

        options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        if not self._allocates:
            options["_nrt"] = False
        return numba.njit(**options)(self._linked())

    def _linked(self) -> FunctionType:
        """A copy of the function that sees Numba's functions in the place of ours."""
        callees = {name: callee.compiled for name, callee in self._callees().items()}
        return FunctionType(self.function.__code__, self.function.__globals__ | callees)

    def _callees(self) -> dict[str, "_Inner"]:
        used = self._globals_used()
        return {name: value for name, value in used.items() if isinstance(value, _Inner)}

    def _globals_used(self) -> dict[str, Any]:
        known = self.function.__globals__
        return {name: known[name] for name in _names_in(self.function.__code__) if name in known}

    @cached_property
    def digest(self) -> str:
        """Of all that is compiled into it. Numba would miss a change in another file."""
        numbers = [item for item in self._globals_used().values() if isinstance(item, int | float)]
        callees = [callee.digest for callee in self._callees().values()]
        text = Path(self.function.__code__.co_filename).read_bytes()
        return hashlib.sha256(text + repr([numbers, callees]).encode()).hexdigest()[:8]


class _Kernel(_Inner):
    def __init__(self, function: Callable[..., Any], kernels: Kernels) -> None:
        super().__init__(function)
        self._kernels = kernels

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if not self._kernels.are_loaded:
            self._kernels.load()
        return self.compiled(*arguments, **keywords)

    @cached_property
    def compiled(self) -> Any:
        try:
            return self._compile(cache=True)
        except (RuntimeError, OSError):
            # No folder can be written, or the disk is full.
            return self._compile(cache=False)

    def _compile(self, cache: bool) -> Any:
        import numba
        from numba.core import event

        kernels = self._kernels

        class Announcer(event.Listener):
            def on_start(self, _: object) -> None:
                kernels.announce(is_kept=cache)

            def on_end(self, _: object) -> None:
                pass

        function = self._linked()
        # Numba names the cache after the function.
        function.__qualname__ += f"_{self.digest}"
        dispatcher = numba.njit(cache=cache)(function)
        parameters = inspect.signature(self.function).parameters.values()
        signature = tuple(map(numba.typeof, (_example(each.annotation) for each in parameters)))
        with event.install_listener("numba:compile", Announcer()):
            try:
                dispatcher.compile(signature)
            except (EOFError, UnpicklingError):
                # A damaged cache would fail in every later run. This empties it.
                dispatcher.recompile()
                dispatcher.compile(signature)
        dispatcher.disable_compile()
        return dispatcher


def _example(annotation: Any) -> Any:
    return annotation() if annotation in (bool, int, float) else annotation.__metadata__[0]()


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


# What any kernel may call. Numba keeps a random generator of its own, apart from NumPy's.


@inner
def seed_generator(seed: int) -> None:
    np.random.seed(seed)


@inner
def random_fraction() -> float:
    return np.random.random()


@inner
def random_below(limit: int) -> int:
    """Quicker than `randint`, to compile and to run."""
    return int(random_fraction() * limit)


class _Intrinsic(_Inner):
    @cached_property
    def compiled(self) -> Any:
        from numba.extending import intrinsic

        return intrinsic(self.function)


def _typed_prefetch(_: Any, array: Any, offset: Any) -> Any:
    from llvmlite import ir  # type: ignore[import-untyped]
    from numba import types

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (1, 3, 1)]  # to write, to keep, data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *flags])

    return types.void(array, types.int64), emit


# `prefetch(array, offset)` asks the processor for memory that will soon be written.
prefetch = cast(Callable[[NDArray[Any], int], None], _Intrinsic(_typed_prefetch))
