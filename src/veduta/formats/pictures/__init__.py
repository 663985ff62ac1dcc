"""Picture files: one writer per format, what they share, and the reading of textures and panoramas."""
