"""The Play page of a forecaster."""
