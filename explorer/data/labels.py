"""Reading the labels that a user gives for another tool's classifier."""

import json
import os
from collections import Counter
from pathlib import Path

from explorer.core.errors import UserError
from explorer.data.tables.sheets import read_text


def read_labels(text: str) -> tuple[str, ...]:
    """The labels in the file that `text` names, or else in `text` itself, with commas between them."""
    # Unlike Path.is_file, this takes a list that is too long for a file's name.
    if os.path.isfile(text):  # noqa: PTH113
        path = Path(text)
        content = read_text(path).content.strip()
        labels = _from_json(content, path.name) if path.suffix.lower() == ".json" else content.splitlines()
    elif "," in text:
        labels = text.split(",")
    else:
        raise UserError(f"There is no file {text}. Give a file of labels, or a list such as cat,dog.")
    labels = [label.strip() for label in labels]
    if "" in labels:
        raise UserError(f"Label {labels.index('') + 1} of {len(labels)} is empty.")
    counts = Counter(labels)  # ImageNet has two classes called crane
    return tuple(label if counts[label] == 1 else f"{label} ({index})" for index, label in enumerate(labels))


def _from_json(content: str, name: str) -> list[str]:
    try:
        labels = json.loads(content)
        if isinstance(labels, dict):
            by_number = labels.get("id2label", labels)
            labels = [by_number[str(index)] for index in range(len(by_number))]
    except (ValueError, KeyError, TypeError):
        labels = None
    if not isinstance(labels, list) or not all(isinstance(label, str | int) for label in labels):
        raise UserError(f'{name} should hold a list of labels, or numbered ones such as {{"0": "cat", "1": "dog"}}.')
    return list(map(str, labels))
