"""`veduta warmup`"""

import click


@click.command()
def warmup() -> None:
    """Compile the renderer now, so that no picture has to wait.

    The result is kept in your cache folder, or in VEDUTA_CACHE_DIR if that is set.
    """
    from veduta.engines.warming import all_kernels
    from veduta.errors import VedutaError
    from veduta.simd.cache import cache_folder, is_stored

    for kernel in all_kernels():
        kernel.load()
        if not is_stored(kernel.symbol):
            raise VedutaError(f"cannot write to {cache_folder()}: set VEDUTA_CACHE_DIR to a folder that you can")
    click.echo("The renderer is compiled.")
