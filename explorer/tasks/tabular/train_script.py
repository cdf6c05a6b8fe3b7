"""Trains the network in model.py on the rows in data/, which are already split and turned into numbers."""

from explorer.interop.scripts.loop import main
from explorer.interop.scripts.samples import Samples

if __name__ == "__main__":
    main(Samples, __doc__)
