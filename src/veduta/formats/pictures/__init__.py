"""Arrays to picture files: one writer per format, and what they share."""
