"""Keeping a process no larger than what it holds."""

import ctypes
import gc
import platform

_ARENA_MAX = -8  # from malloc.h
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Call it before threads start. glibc would give each a heap that keeps its own peak."""
    if _glibc:
        _glibc.mallopt(_ARENA_MAX, 1)


def return_freed_memory() -> None:
    """glibc keeps what is freed in the middle of its heaps, until it is told."""
    gc.collect()
    if _glibc:
        _glibc.malloc_trim(0)
