"""Start the `affectbench` command. `python -m affectbench_toolkit` does the same."""

import atexit
import ctypes
import gc
import sys

# glibc's M_TRIM_THRESHOLD, M_MMAP_MAX and M_ARENA_MAX: one heap, which keeps what is freed.
_HEAP = {-1: 2**30, -4: 0, -8: 1}


def start() -> None:
    """Run the command line.

    Importing pandas makes many objects that live to the end. Searching them for garbage, over and
    over and again at exit, would be a fifth of a short run. A long table's arrays come and go, and
    taking their memory anew from the system each time would be a fifth of a long one.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, value in _HEAP.items():
            mallopt(option, value)
    gc.disable()
    from affectbench_toolkit.cli import main

    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)
    main(prog_name="affectbench")


if __name__ == "__main__":
    start()
