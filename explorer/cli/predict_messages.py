"""The predict command's answers for messages."""

import os
from collections.abc import Iterator
from pathlib import Path

from explorer.cli.console import note
from explorer.cli.prediction import Prediction, classified
from explorer.data.sheets import SHEETS
from explorer.data.text_columns import read_messages
from explorer.engine.study import Question
from explorer.engine.writing import readable
from explorer.errors import UserError
from explorer.project.project import Project


def predict_messages(project: Project, inputs: list[str]) -> Iterator[Prediction]:
    from explorer.engine.studying import Student

    student = Student(project)
    column = project.data.columns[0].name if project.data.columns else ""
    for each in inputs:
        # Unlike Path.is_file, this takes a text that is too long for a file's name.
        is_file = os.path.isfile(each)  # noqa: PTH113
        if not is_file and each.lower().endswith((".txt", *SHEETS)) and " " not in each:
            raise UserError(f"There is no file {each}.")
        messages, notes = read_messages(Path(each), column) if is_file else ([each], ())
        note(" ".join(notes))
        for message in messages:
            text, remark = readable(project, message)
            note(remark)
            study = student(Question(text, len(text)))
            yield classified(message, study.labels, study.probabilities)
