"""A graph as a torch module: running it, tapping its values, and decoding with a cache."""
