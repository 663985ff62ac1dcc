"""Printing text that may have come from a file."""

import sys

import click


def printable(text: str) -> str:
    """`text` on one line, with control codes spelt out so that a terminal cannot obey them."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def show(line: str, *, err: bool = False) -> None:
    """Print one line safely, whatever the terminal's encoding."""
    encoding = (sys.stderr if err else sys.stdout).encoding
    click.echo(printable(line).encode(encoding, "backslashreplace").decode(encoding), err=err)
