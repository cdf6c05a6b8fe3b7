"""The one training loop, and what surrounds it: recipe, optimisers, device, memory, runs."""
