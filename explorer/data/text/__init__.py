"""Running text, sentence pairs and labelled messages."""
