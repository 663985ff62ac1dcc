"""`python -m veduta`, the same as `veduta`."""

from veduta.cli.app import main

main(prog_name="veduta")
