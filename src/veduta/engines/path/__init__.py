"""The path tracer. Start reading at `waves`."""
