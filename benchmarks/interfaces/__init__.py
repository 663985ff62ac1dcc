"""Tiny and huge inputs through the API, the command line, a batch, the viewer and the drop-in."""
