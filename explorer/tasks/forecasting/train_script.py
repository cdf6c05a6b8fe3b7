"""Trains the network in model.py on the windows in data/: a series' scaled changes, and the change that came next."""

from explorer.interop.scripts.loop import main
from explorer.interop.scripts.samples import Samples

if __name__ == "__main__":
    main(Samples, __doc__)
