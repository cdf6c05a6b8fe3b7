"""The predict command's answers for messages."""

import os
from collections.abc import Iterator
from pathlib import Path

from explorer.cli.console import note
from explorer.cli.prediction import Prediction, classified
from explorer.data.sheets import read_text
from explorer.engine.study import Question
from explorer.engine.writing import readable
from explorer.errors import UserError
from explorer.project.project import Project


def predict_messages(project: Project, inputs: list[str]) -> Iterator[Prediction]:
    from explorer.engine.studying import Student

    student = Student(project)
    for each in inputs:
        # Unlike Path.is_file, this takes a text that is too long for a file's name.
        is_file = os.path.isfile(each)  # noqa: PTH113
        if not is_file and each.lower().endswith((".txt", ".csv", ".tsv")) and " " not in each:
            raise UserError(f"There is no file {each}.")
        for message in filter(str.strip, read_text(Path(each)).splitlines()) if is_file else [each]:
            text, remark = readable(project, message)
            note(remark)
            study = student(Question(text, len(text)))
            yield classified(message, study.labels, study.probabilities)
