"""Handing freed memory back to the system, which the allocators would keep for themselves."""

import ctypes
import gc
import platform
import sys

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """glibc gives each thread a heap of its own, and fully trims only the first."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release() -> None:
    gc.collect()
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
