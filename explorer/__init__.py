"""NN Explorer: build, inspect, train and use neural networks."""
