"""The Play page of an autoencoder."""
