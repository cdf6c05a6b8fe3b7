"""Writes a small project of each task, in today's format, for the tests of every later release to open.

Run it once, when a new format version is made. The samples of earlier versions are never written again.
"""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(ROOT := Path(__file__).resolve().parent.parent))

from explorer.data.images.recordings import Recordings, encode
from explorer.data.sources import DATES
from explorer.data.tables.points import DRAWN_CURVE, Drawing
from explorer.graph.blocks.transformer import decoder
from explorer.graph.sketch import Sketch, chain
from explorer.interop.catalog import CATALOG
from explorer.layers.dense import Dense
from explorer.layers.embedding import Embedding
from explorer.layers.ends import Input, Output
from explorer.layers.recurrent import GRU
from explorer.project import file
from explorer.project.fitting import (
    with_drawing,
    with_fitted_head,
    with_input,
    with_pasted_text,
    with_recordings_as_data,
    with_task,
)
from explorer.tools.compression.compressing import Compress
from explorer.tools.compression.search import Limits
from tests.helpers import run_to_end, steps, tiny_cnn, trained_on
from tests.project.test_stored import answer_of
from tests.scenes import scene

FOLDER = ROOT / "tests" / "project" / f"format-{file.VERSION}"


def trained(project, **settings):
    run = run_to_end(project := steps(with_fitted_head(project), 40, **settings))
    return project.with_run(run).using(run)


def narrow(name, layers):
    """The catalog's project with fewer layers, so that its file is small."""
    project = CATALOG[name].untrained
    return project.with_graph(chain(project.graph.ordered[0].layer, *layers, Output()))


def translator():
    sketch, characters = Sketch(), len(DATES.vocabulary)
    read, written = (
        sketch.add(Embedding(width=8), sketch.add(Input(shape=(length,), vocabulary=characters, decoder=writes)))
        for length, writes in zip(DATES.shape, (False, True), strict=True)
    )
    sketch.chain(sketch.add(decoder(8, 2, hidden=8), written, read), Dense(units=characters), Output())
    return sketch.graph()


def samples():
    recurrent = (Embedding(width=8), GRU(units=8), Dense(units=8))
    recordings = Recordings()
    for name in ("rock", "paper"):
        recordings = recordings.with_take(name, [encode(scene(name, seed).resize((32, 24))) for seed in range(6)])
    taught = with_recordings_as_data(replace(tiny_cnn(), recordings=recordings))
    pasted = with_pasted_text(narrow("char-gru", recurrent), "Über den Wolken, 雲の上。\n" * 60)
    curve = with_drawing(
        CATALOG["curve-fitter"].project, DRAWN_CURVE, Drawing().with_curve([(-1, -0.5), (0, 0.5), (1, 0)])
    )
    shutil.copy(ROOT / "assets" / "data" / "penguins.csv", FOLDER)
    return {
        "pictures": (digits := trained(trained(tiny_cnn()), optimizer="sgd")),
        "compressed": Compress(digits, Limits(keep=0.3, bits=4, steps=5)).work().project,
        "recordings": trained(taught.with_graph(with_input(taught.graph, (3, 24, 24))), batch_size=4),
        "text": trained(pasted),
        "messages": trained(narrow("text-classifier", (recurrent[0], GRU(units=8, output="last step"), Dense()))),
        "translation": trained(CATALOG["transformer"].project.with_graph(translator())),
        "table": trained_on(CATALOG["table-net"].project, FOLDER / "penguins.csv", "species", length=40, unit="steps"),
        "series": trained(CATALOG["forecaster"].project),
        "curve": trained(curve),
        "autoencoder": trained(with_task(CATALOG["table-net"].project, "autoencoder")),
        "q-learning": trained(CATALOG["q-table"].project),
        "policy-gradient": trained(narrow("policy-gradient", [Dense(units=2)])),
    }


if __name__ == "__main__":
    FOLDER.mkdir()
    projects = samples()
    for name, project in projects.items():
        file.save(project, FOLDER / f"{name}{file.SUFFIX}")
    answers = {name: answer_of(project) for name, project in projects.items()}
    (FOLDER / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")
