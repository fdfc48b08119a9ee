"""`python -m affectbench_toolkit` is the `affectbench` command."""

from affectbench_toolkit.cli import main

if __name__ == "__main__":
    main(prog_name="affectbench")
