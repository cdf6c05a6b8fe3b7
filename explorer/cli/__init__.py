"""Thin commands over the engine's jobs."""
