"""Pictures: reading, framing and splitting them."""
