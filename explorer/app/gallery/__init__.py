"""The Gallery page: ready-made networks and recent files."""
