"""Start the `affectbench` command. `python -m affectbench_toolkit` does the same."""

import atexit
import gc


def start() -> None:
    """Run the command line.

    Importing pandas makes many objects that live to the end. Searching them for garbage, over and
    over and again at exit, would be a fifth of a short run.
    """
    gc.disable()
    from affectbench_toolkit.cli import main

    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)
    main(prog_name="affectbench")


if __name__ == "__main__":
    start()
