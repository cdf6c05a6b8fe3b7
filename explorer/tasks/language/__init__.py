"""Language modelling, a character at a time."""
