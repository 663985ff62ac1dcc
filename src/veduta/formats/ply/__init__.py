"""The PLY polygon format, as text or binary."""
