"""Makes forking cheaper on Linux 6.1 and later, and does nothing elsewhere."""

import ctypes
import mmap
import re
from contextlib import suppress
from pathlib import Path

_MADV_COLLAPSE = 25
_ANONYMOUS = re.compile(r"^(\w+)-(\w+) rw-p \w+ 00:00 0 *(?:\[heap\])?$", re.MULTILINE)


def use_huge_pages() -> None:
    """Move this process's heap to huge pages, which the kernel hands to a copy and takes back in bulk.

    Only stretches that are wholly resident are moved, so that what a copy adds still shows as resident memory.
    """
    with suppress(OSError):
        size = int(Path("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size").read_text())
        libc, residence = ctypes.CDLL(None), ctypes.create_string_buffer(size // mmap.PAGESIZE)
        for start, end in _ANONYMOUS.findall(Path("/proc/self/maps").read_text()):
            for address in range(-(-int(start, 16) // size) * size, int(end, 16) - size + 1, size):
                stretch = ctypes.c_void_p(address), ctypes.c_size_t(size)
                if libc.mincore(*stretch, residence) == 0 and 0 not in residence.raw:
                    libc.madvise(*stretch, _MADV_COLLAPSE)
