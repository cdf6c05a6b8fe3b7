"""Trains the network in model.py on the rows in data/, which are already split and turned into numbers."""

from explorer.interop.scripts.templates.loop import main
from explorer.interop.scripts.templates.samples import Samples

if __name__ == "__main__":
    main(Samples)
