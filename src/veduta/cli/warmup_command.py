"""`veduta warmup`"""

import click


@click.command()
def warmup() -> None:
    """Compile the renderer now, so that no picture has to wait.

    The result is kept in your cache folder, or in VEDUTA_CACHE_DIR if that is set.
    """
    from veduta.engines.warming import warm_up

    warm_up()
    click.echo("The renderer is compiled.")
