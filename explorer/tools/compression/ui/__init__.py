"""The window of compression."""
