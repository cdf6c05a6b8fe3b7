"""What the window shows of a language model."""
