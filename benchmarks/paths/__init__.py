"""The path tracer beside Mitsuba and Cycles."""
