"""The predict command's answers for tables and series."""

from collections.abc import Iterator
from pathlib import Path

from explorer.cli.console import note
from explorer.cli.prediction import Prediction, classified
from explorer.core.wording import number_text
from explorer.data.tables.sheets import read_sheet
from explorer.project.project import Project


def predict_rows(project: Project, names: list[str]) -> Iterator[Prediction]:
    from explorer.tasks.tabular.predictor import RowPredictor

    predictor = RowPredictor(project)
    for name in names:
        table = predictor.table_of(read_sheet(Path(name)))
        main, *others = predicted = predictor.rows(table)
        note(" ".join(predictor.remarks(table)))
        for at, (line, answer, *further) in enumerate(
            zip(table.lines, *(each.texts() for each in predicted), strict=True)
        ):
            also = {each.column.name: text for each, text in zip(others, further, strict=True)}
            place, rest = f"{name}:{line}", [f"{column}: {text}" for column, text in also.items()]
            if main.probabilities is None:
                result = Prediction(
                    {"input": place, "value": float(main.answers[at])}, "; ".join([f"{place}: {answer}", *rest])
                )
            else:
                result = classified(place, main.column.categories, main.probabilities[at].tolist(), *rest)
            yield result._replace(record=result.record | ({"others": also} if also else {}))


def predict_series(project: Project, names: list[str]) -> Iterator[Prediction]:
    from explorer.tasks.tabular.predictor import RowPredictor

    predictor, (target,) = RowPredictor(project), project.data.targets
    for name in names:
        table = predictor.table_of(read_sheet(Path(name)))
        _, (value,) = predictor.forecast(table)
        note(" ".join(table.notes))
        yield Prediction(
            {"input": name, "value": value}, f"{name}: the next {target.name} is {number_text(value, target.std)}"
        )
