"""What the window shows of a text classifier."""
