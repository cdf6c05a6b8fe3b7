"""A project, its history while it is open, and its file."""
