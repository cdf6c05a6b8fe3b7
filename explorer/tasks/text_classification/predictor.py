"""Asking a trained network for the class of a message."""

import os
from collections.abc import Iterator
from pathlib import Path

from torch import Tensor

from explorer.data.inputs import require_file
from explorer.data.tables.sheets import SHEETS
from explorer.data.text.characters import END
from explorer.data.text.text_columns import read_messages
from explorer.project.prediction import Note, Prediction, Predictor, classified
from explorer.project.text.inspection import Probe
from explorer.project.text.inspector import TextInspector
from explorer.tasks.text_classification.message import readable_message
from explorer.training.outputs import heads_of


class MessagePredictor(TextInspector, Predictor):
    """A text classifier. It reads a whole message, padded in front."""

    def predict(self, name: str, note: Note) -> Iterator[Prediction]:
        messages = [name]
        # Unlike Path's methods, these take a message that is too long for a file's name.
        is_path = os.path.isfile(name) or os.path.isdir(name)  # noqa: PTH112, PTH113
        if is_path or (name.lower().endswith((".txt", *SHEETS)) and " " not in name):
            require_file(name)
            messages, notes = read_messages(Path(name), self._data.columns[0].name if self._data.columns else "")
            note(" ".join(notes))
        for message in messages:
            text, remark = readable_message(self._project, message)
            note(remark)
            inspection = self(Probe(text, len(text)))
            yield classified(message, inspection.labels, inspection.probabilities)

    def window(self, probe: Probe) -> tuple[int, str]:
        return len(probe.text) - self._plan.input_shape[0], probe.text.rjust(self._plan.input_shape[0], END)

    def prediction(self, logits: Tensor, place: int, start: int) -> tuple[Tensor, slice]:
        return heads_of(self._plan, self._data)[0].probabilities(logits.flatten()[None])[0], slice(-start, None)
