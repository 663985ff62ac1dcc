"""The `veduta` command. Its modules import NumPy and the renderer only once a command runs."""
