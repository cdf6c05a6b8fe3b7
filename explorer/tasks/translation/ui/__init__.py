"""What the window shows of a translator."""
