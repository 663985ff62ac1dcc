"""The command group, which also turns errors and warnings into single lines."""

import atexit
import gc
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
from click.exceptions import NoArgsIsHelpError

from veduta import __version__
from veduta.cli.batch_command import batch
from veduta.cli.demo_command import demo
from veduta.cli.info_command import info
from veduta.cli.render_command import render
from veduta.cli.terminal import INTERRUPTED, printable, show
from veduta.cli.turntable_command import turntable
from veduta.cli.view_command import view
from veduta.cli.warmup_command import warmup
from veduta.errors import VedutaError, VedutaWarning

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _in_single_lines():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _in_single_lines():
            return super().invoke(ctx)


@contextmanager
def _in_single_lines() -> Iterator[None]:
    with warnings.catch_warnings(action="default", category=VedutaWarning):
        warnings.showwarning = _show_warning
        try:
            yield
        except (BrokenPipeError, NoArgsIsHelpError):
            raise  # click ends quietly when the reader has gone, and shows the help for a bare command
        except KeyboardInterrupt:
            show("Stopped.", err=True)
            raise SystemExit(INTERRUPTED) from None
        except click.UsageError as error:
            raise click.UsageError(printable(error.format_message())) from None  # without the lines of usage
        except (VedutaError, OSError, MemoryError) as error:
            raise click.ClickException(printable(_describe(error))) from None


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    show(f"Warning: {message}", err=True)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return "there is not enough memory for this model and size" if isinstance(error, MemoryError) else str(error)


@click.group(
    cls=_Commands,
    commands=[render, turntable, view, batch, info, demo, warmup],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="veduta %(version)s")
def main() -> None:
    """Render 3D models on the CPU, with no GPU, OpenGL or display."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or NumPy's own threads spin on every core as it loads
    # Imports make many objects and no garbage, so looking for some, then or at exit, only delays the picture.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
