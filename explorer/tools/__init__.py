"""What can be done with the network of any task."""
