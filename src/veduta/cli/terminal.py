"""What a command tells the terminal: text that may have come from a file, and its exit status."""

import sys

import click

INTERRUPTED = 130  # the status that a shell gives a program that Ctrl+C ended


def printable(text: str) -> str:
    """`text` on one line, with control codes spelt out so that a terminal cannot obey them."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def show(line: str, *, err: bool = False) -> None:
    """Print one line safely, whatever the terminal's encoding."""
    encoding = (sys.stderr if err else sys.stdout).encoding
    click.echo(printable(line).encode(encoding, "backslashreplace").decode(encoding), err=err)
