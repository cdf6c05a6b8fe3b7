"""PyTorch models in, and PyTorch code out."""
