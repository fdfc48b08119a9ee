"""The `affectbench` command: finds its subcommands, and turns failures into exit codes."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from affectbench import OrganizerError, Rejected, __version__
from affectbench.errors import reporting_memory
from affectbench_toolkit import commands


class _Commands(click.Group):
    """Loads only the command that is called, to keep start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _modules().get(cmd_name)
        return import_module(f"{commands.__name__}.{module}").command if module else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with reporting_memory():
                return super().invoke(ctx)
        except (Rejected, OrganizerError) as failure:
            click.echo(str(failure), err=True)
            ctx.exit(failure.exit_code)
        except BrokenPipeError:
            raise
        except OSError as error:
            place = error.filename2 or error.filename
            raise click.UsageError(f"{place}: {error.strerror}" if place else str(error)) from error


def _modules() -> dict[str, str]:
    # `import_` is `import`, and `dry_run` is `dry-run`.
    names = (found.name for found in iter_modules(commands.__path__))
    return {name.rstrip("_").replace("_", "-"): name for name in names}


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="affectbench")
def main() -> None:
    """Run emotion benchmarks on Codabench.

    Exit codes: 0 done, 1 entry rejected, 2 wrong usage, 3 faulty labels or configuration, or too
    little memory.
    """
