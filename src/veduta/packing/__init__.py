"""Turns a scene into flat arrays and records for kernels, and keeps them for as long as they are true."""
