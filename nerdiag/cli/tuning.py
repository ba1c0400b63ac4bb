"""Settings of the C libraries that suit a command which ends soon."""

import ctypes
import os
import sys

# The numbers of glibc's settings, from its malloc.h.
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
# The second is the most that glibc accepts.
_KEPT_BYTES, _LARGEST_KEPT_BLOCK = 256 << 20, 32 << 20


def keep_freed_memory() -> None:
    """glibc hands large arrays back to the kernel, which must then clear each page again for the next one."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_MMAP_THRESHOLD, _LARGEST_KEPT_BLOCK)
        mallopt(_TRIM_THRESHOLD, _KEPT_BYTES)


def let_idle_threads_sleep() -> None:
    """OpenBLAS starts a thread on each core as NumPy is imported, and has them spin while they wait."""
    # They now spin for 2**20 cycles, which still bridges the gap between two calls.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
