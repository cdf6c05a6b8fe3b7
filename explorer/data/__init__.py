"""Datasets, the readers of users' files, downloads and preprocessing."""
