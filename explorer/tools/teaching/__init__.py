"""Teaching a trained network new classes from a few pictures."""
