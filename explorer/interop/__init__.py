"""Bringing networks and weights in from other tools, and taking them out as code, ONNX, tables and diagrams."""
