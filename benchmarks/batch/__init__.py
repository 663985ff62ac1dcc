"""Many models from many views, as PNGs on disk."""
