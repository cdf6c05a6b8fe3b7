"""The one training loop, and what surrounds it: hyperparameters, optimisers, device, memory, runs."""
