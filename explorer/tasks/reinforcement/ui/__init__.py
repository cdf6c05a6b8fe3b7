"""Watching an agent play, and playing its game."""
