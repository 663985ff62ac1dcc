"""The engines, `render`, and the `Frame` that it returns."""
