"""From a hit to a surface, and from a surface to the light that it sends on. Every engine uses this one copy."""
