"""What the text tasks share: generating with a trained network, and looking inside it."""
