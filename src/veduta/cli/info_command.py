"""`veduta info`"""

import warnings
from pathlib import Path

import click

import veduta as vd
from veduta.cli import options
from veduta.cli.terminal import show


@click.command(no_args_is_help=True)
@options.model_argument
@options.root_option
def info(model: Path, root: Path | None) -> None:
    """Describe a model. It lists counts, bounds, materials and what is missing."""
    from veduta.cli.summary import summarize

    with warnings.catch_warnings(record=True, action="always", category=vd.VedutaWarning) as caught:
        scene = vd.load(model, root=root)
    show(str(model))
    for heading, lines in summarize(scene, problems=[str(warning.message) for warning in caught]).items():
        for number, line in enumerate(lines):
            show(f"  {'' if number else heading:<11}{line}")
