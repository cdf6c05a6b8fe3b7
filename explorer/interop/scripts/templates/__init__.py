"""The exported scripts. They are read as text by `linking`, and never imported."""
