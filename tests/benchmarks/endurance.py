"""What a crash loses, and whether memory stays flat. It needs a display.

Usage: python -m tests.benchmarks.endurance kills|camera|training
"""

import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from explorer.interop.catalog import CATALOG
from explorer.project.document import Document
from tests.app.stand_in import StandInCamera
from tests.app.victim import ACTIVITIES, kill_during
from tests.benchmarks.window import in_the_application, spin_until
from tests.helpers import with_hparams
from tests.scenes import scene

KILLS, MINUTES = 50, 20


def kills():
    """Three windows at a time, so that the machine is as busy as it can be."""
    rng, activities = random.Random(0), list(islice(cycle(ACTIVITIES), KILLS))
    with TemporaryDirectory() as folder, ThreadPoolExecutor(3) as pool:
        places = [Path(folder, str(number)) for number in range(KILLS)]
        results = list(pool.map(kill_during, activities, places, [rng.uniform(0, 40) for _ in places]))
    for activity in ACTIVITIES:
        losses = [lost for each, (lost, _) in zip(activities, results, strict=True) if each == activity]
        print(f"{activity}: {len(losses)} kills, every file whole, at most {max(losses):.1f} s of work lost")


def memory(window, activity):
    project, sizes = with_hparams(CATALOG["rps" if activity == "camera" else "small-cnn"].project, length=1e6), []
    workspace = window.add(Document(project, activity))
    StandInCamera(scene("rock")).plug_in(setattr)
    window.show_page("Train")
    window.commands["camera" if activity == "camera" else "new_run"].trigger()
    workspace.play.inside.layers.setCurrentRow(2)
    start = time.monotonic()
    for _ in range(MINUTES):
        spin_until(lambda: time.monotonic() > start + 60 * (len(sizes) + 1))
        assert workspace.play.inside.inspection if activity == "camera" else workspace.training.job
        sizes.append(psutil.Process().memory_info().rss // 10**6)
    print(f"{activity}, MB after each minute: {sizes}")


if __name__ == "__main__":
    kills() if sys.argv[1] == "kills" else in_the_application(lambda window: memory(window, sys.argv[1]))
