"""Learning to play: the network's outputs stand for actions, and its samples come from its own games."""
