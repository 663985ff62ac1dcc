"""Readers of model files and writers of pictures."""
