"""The Play page: ask the trained network."""
