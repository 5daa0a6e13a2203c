"""Measuring memory, and handing it back to the system once it is free."""

import ctypes
import gc
import platform
import sys
from collections.abc import Iterable
from types import FrameType, FunctionType, ModuleType
from typing import Any

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """glibc gives each thread a heap of its own, and fully trims only the first."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release() -> None:
    """The allocators would keep freed memory for themselves."""
    gc.collect()
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def size_of(root: object) -> int:
    """The bytes held by an object and all that it refers to. What is shared counts once."""
    total, waiting = 0, [root]
    seen: dict[int, object] = {}  # holding them keeps their ids from being used again
    while waiting:
        item = waiting.pop()
        if id(item) not in seen and not isinstance(item, type | ModuleType):
            seen[id(item)] = item
            size, parts = _size_and_parts(item)
            total += size
            waiting.extend(parts)
    return total


def _size_and_parts(item: Any) -> tuple[int, Iterable[object]]:
    """An object's own bytes, and the objects that belong to it."""
    numpy, arrow = sys.modules.get("numpy"), sys.modules.get("pyarrow")
    if isinstance(item, str | bytes | int | float | list | tuple | dict | set | frozenset):
        return sys.getsizeof(item), gc.get_referents(item)
    if numpy and isinstance(item, numpy.ndarray):
        if isinstance(item.base, numpy.ndarray | bytes):  # a view
            return sys.getsizeof(item), [item.base]
        return item.nbytes, item.ravel().tolist() if item.dtype == object else []
    if arrow and isinstance(item, arrow.Array | arrow.ChunkedArray | arrow.Table):
        return item.nbytes, []
    # Functions and frames also refer to globals and to callers, which are everybody's.
    if isinstance(item, FunctionType):
        return sys.getsizeof(item), [item.__closure__, item.__defaults__]
    if isinstance(item, FrameType):
        return sys.getsizeof(item), [
            part for part in gc.get_referents(item) if not isinstance(part, dict | FrameType)
        ]
    # Not getsizeof, by which pandas would count its arrays once more.
    return object.__sizeof__(item), gc.get_referents(item)
