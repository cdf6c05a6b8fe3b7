"""The image classifiers of the gallery."""
