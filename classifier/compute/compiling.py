"""Compiling kernels with numba, at a fraction of its usual cost.

numba optimises each function three times and turns it into machine code, then does it all again
within every caller. Here a kernel is optimised once, together with its parts.
"""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import cache
from types import SimpleNamespace
from typing import Any, TypeVar

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typing.templates import infer_global
from numba.extending import models, register_model

Function = TypeVar("Function", bound=Callable[..., Any])

_ALWAYS = {"error_model": "numpy", "no_cfunc_wrapper": True}

compiled_elsewhere: dict[str, Callable[[], Any]] = {}
"""For a module whose kernels another process is putting in the cache, how to wait for that."""


def kernel(allocates: bool = True, **options: Any) -> Callable[[Function], Function]:
    """Compile with numba, releasing the GIL and caching the machine code where possible.

    Never pass `parallel=True`: numba's fallback threading layer aborts the process when two
    users train at once. A kernel may only call code of its own file, because the cache does not
    notice edits to other files. `allocates=False` drops reference counting, which is slow to
    compile, and whose atomic updates of shared arrays would make threads wait for each other.
    Such a kernel must not return an array.
    """
    options |= _ALWAYS | {"nogil": True, "_nrt": allocates}
    if not allocates:  # the other rounds of optimisation serve to prune reference counts
        options["pipeline_class"] = _compiler(_OptimisedOnce)

    def compile_lazily(function: Function) -> Function:
        compiled: Any = numba.njit(**options)(function)
        with suppress(RuntimeError):  # no folder is writable, so every launch compiles anew
            compiled.enable_caching()
        compile_now = compiled._compile_for_args

        def compile_in_turn(*arguments: Any) -> Any:
            if wait := compiled_elsewhere.get(function.__module__):
                wait()
            return compile_now(*arguments)

        compiled._compile_for_args = compile_in_turn
        return compiled

    return compile_lazily


def kernel_part(optimised_alone: bool = False, **options: Any) -> Callable[[Function], Function]:
    """A function that only kernels call, and that allocates nothing.

    It is compiled as a piece of each caller. Called from Python, it stays plain Python.
    `optimised_alone` adds a round of optimisation before that, which some tight loops repay.
    """
    library = _WithoutMachineCode if optimised_alone else _LeftToTheCaller
    options |= _ALWAYS | {"_nrt": False, "pipeline_class": _compiler(library)}
    options["no_cpython_wrapper"] = True

    def register(function: Function) -> Function:
        infer_global(function, _Part(numba.njit(**options)(function)))
        return function

    return register


class _Part(numba.types.Dispatcher):  # type: ignore[misc]
    def __init__(self, dispatcher: Any) -> None:
        super().__init__(dispatcher)
        self._kept = dispatcher  # the base class refers to it weakly

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        """Each constant argument would otherwise get a compilation of its own."""
        return super().get_call_type(context, tuple(map(numba.types.unliteral, args)), kws)


register_model(_Part)(models.OpaqueModel)


class _OptimisedOnce(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _WithoutMachineCode(_OptimisedOnce):
    @property
    def codegen(self) -> Any:
        """There is no place to note the function's Python environment."""
        return SimpleNamespace(set_env=lambda name, environment: None)

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _LeftToTheCaller(_WithoutMachineCode):
    def _optimize_final_module(self) -> None:
        pass


@cache
def _remembering(context: Any) -> Any:
    """A typing context that resolves each kind of call once, not in each round of each kernel."""
    known: dict[Any, Any] = {}

    def resolve(function: Any, args: Any, kws: Any) -> Any:
        if kws:
            return context.resolve_function_type(function, args, kws)
        key = (
            function,
            *(each if isinstance(each, numba.types.Type) else repr(each) for each in args),
        )
        if key not in known:
            known[key] = context.resolve_function_type(function, args, kws)
        return known[key]

    ours = copy(context)
    ours.resolve_function_type = resolve
    return ours


def _compiler(library: type) -> type:
    class WithLibrary(Compiler):  # type: ignore[misc]
        def compile_extra(self, function: Any) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            self.state.typingctx = _remembering(self.state.typingctx)
            return super().compile_extra(function)

    return WithLibrary
