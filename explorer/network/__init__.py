"""From a graph to its plan (shapes, counts, problems), and from the plan to a torch module."""
