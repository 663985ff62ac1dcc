"""The interactive viewer: Python renders, and a browser shows the frames and sends back its input."""
