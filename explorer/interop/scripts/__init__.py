"""Scripts that train and predict without NN Explorer."""
