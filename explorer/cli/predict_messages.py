"""The predict command's answers for messages."""

import os
from collections.abc import Iterator
from pathlib import Path

from explorer.cli.console import note
from explorer.cli.prediction import Prediction, classified
from explorer.core.errors import UserError
from explorer.data.tables.sheets import SHEETS
from explorer.data.text.text_columns import read_messages
from explorer.project.project import Project
from explorer.widgets.text.inspection import Question
from explorer.widgets.text.writing import readable


def predict_messages(project: Project, inputs: list[str]) -> Iterator[Prediction]:
    from explorer.widgets.text.inspecting import Student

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
            inspection = student(Question(text, len(text)))
            yield classified(message, inspection.labels, inspection.probabilities)
