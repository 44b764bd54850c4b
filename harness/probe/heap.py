"""Arranges the heap of a process that is about to fork, so that its copies are cheap and their memory is true."""

import ctypes
import gc
import mmap
import re
from contextlib import suppress
from pathlib import Path

_MADV_COLLAPSE = 25  # from Linux's mman.h
# The start and end of each line in /proc/self/maps that is writable memory and no file.
_ANONYMOUS = re.compile(r"^(\w+)-(\w+) rw-p \w+ 00:00 0 *(?:\[heap\])?$", re.MULTILINE)
# In bytes: about how much is free in each of Python's sizes of blocks, and in C's heap, once a library is imported.
_PYTHON_GAPS = 100_000
_C_GAPS = 800_000
_PYTHON_BLOCK_SIZES = range(48, 513, 16)  # those of its allocator for small objects that can hold a `bytes`
_BYTES_OVERHEAD = 33  # sys.getsizeof(b"")
_SMALLEST_C_BLOCK = 32  # with its header
_fillers: list[bytes] = []


def fill_gaps() -> None:
    """Use up the free blocks that lie scattered in the heap.

    A copy's data would settle there, count as no memory, and make the kernel copy a page for each block.
    """
    for size in _PYTHON_BLOCK_SIZES:
        _fillers.extend(bytes(size - _BYTES_OVERHEAD) for _ in range(_PYTHON_GAPS // size))
    malloc = ctypes.CDLL(None).malloc
    for _ in range(_C_GAPS // _SMALLEST_C_BLOCK):
        malloc(1)


def set_heap_aside() -> None:
    """Keep the next parse out of the memory that earlier ones have used, where it would seem to take none."""
    gc.freeze()
    with suppress(AttributeError):  # Only glibc has it.
        ctypes.CDLL(None).malloc_trim(0)


def use_huge_pages() -> None:
    """Move this process's heap to huge pages, which the kernel hands to a copy and takes back in bulk.

    Only stretches that are wholly resident are moved, so that what a copy adds still shows as resident memory.
    It does nothing but on Linux 6.1 and later.
    """
    with suppress(OSError):
        size = int(Path("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size").read_text())
        libc = ctypes.CDLL(None)
        residence = ctypes.create_string_buffer(size // mmap.PAGESIZE)  # a byte for each page: 0 if it is not resident
        for start, end in _ANONYMOUS.findall(Path("/proc/self/maps").read_text()):
            first_aligned = (int(start, 16) + size - 1) // size * size
            for address in range(first_aligned, int(end, 16) - size + 1, size):
                stretch = ctypes.c_void_p(address), ctypes.c_size_t(size)
                if libc.mincore(*stretch, residence) == 0 and 0 not in residence.raw:
                    libc.madvise(*stretch, _MADV_COLLAPSE)
