"""One folder for each thing that a network can be trained to do."""
