"""The folder to hand in, as files by name. It names no path of this machine."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from explorer.core.arrays import Array
from explorer.core.settings import setting_text
from explorer.core.wording import duration_text
from explorer.data.sources import title_of
from explorer.graph import summary
from explorer.interop.description import Description
from explorer.interop.diagram import write_png, write_svg
from explorer.interop.figures import confusion_svg, curves_svg
from explorer.interop.scripts.scripts import Files, json_file, model_files, prediction_files
from explorer.interop.table import csv_bytes, inert
from explorer.project.project import Project
from explorer.project.score import Score
from explorer.training.evaluation import metric_text, metric_title
from explorer.training.run import Run

_CONTENTS = {
    "model.py": "The network as PyTorch code. It gives logits: a last Softmax or Sigmoid is left to its caller",
    "model.safetensors": "Its weights",
    "labels.csv": "What each of its logits stands for",
    "preprocessing.json": "How its input is framed, scaled or numbered, for use in other programs",
    "predict.py": "Answers as NN Explorer does, with the code in `helpers/` and the facts in `config.json`",
    "scores.json": "The score above, in full",
    "diagram.png": "The network, also as SVG",
    "curves.png": "The run's curves, also as SVG and CSV",
    "confusion.png": "The confusion matrix of the score above, also as SVG and CSV",
}


def results_files(project: Project, name: str, score: Score) -> Files:
    """The model, its prediction script, its score and its figures."""
    run = project.run_in_use
    trained, data, scored = project.require_usable(), project.data, score.evaluation
    files = model_files(project, trained.weights, "model.safetensors")
    if project.task.predict_script and (data.labels or data.targets):
        files |= prediction_files(project, project.task.predict_script)
    files["preprocessing.json"] = json_file(_preprocessing(project))
    measured = {"split": scored and scored.split, "metrics": scored.metrics if scored else {}}
    files["scores.json"] = json_file({"weights": trained.origin, **measured, "remarks": score.remarks})
    if labels := _labels(project):
        files["labels.csv"] = _csv([("output", "number", "label"), *labels])
    figures = {"diagram": write_svg(project.graph, project.plan, name)}
    if run and run.curves:
        figures["curves"] = curves_svg(run.curves, f"{name}: {run.name}", run.best.step if run.best else None)
        files["curves.csv"] = _csv(_by_step(run.curves))
    if scored and scored.confusion is not None:
        title = f"{name}: {scored.confusion.sum():,} {scored.split} samples"
        figures["confusion"] = confusion_svg(scored.confusion, scored.labels, title)
        rows = ([label, *row] for label, row in zip(scored.labels, scored.confusion.tolist(), strict=True))
        files["confusion.csv"] = _csv([["true class \\ answer", *scored.labels], *rows])
    for stem, svg in figures.items():
        files |= {f"{stem}.svg": svg.encode(), f"{stem}.png": write_png(svg)}
    return files | {"README.md": "\n\n".join(_read_me(project, name, run, score, files)).encode() + b"\n"}


def _labels(project: Project) -> list[tuple[str, int, str]]:
    plan, data = project.plan, project.data
    outputs = (step for step in plan.outputs if not step.output.auxiliary and plan.goal.widths[plan.target_of(step) :])
    return [(step.path, *each) for step in outputs for each in enumerate(data.answers(plan.target_of(step)))]


def _preprocessing(project: Project) -> dict[str, object]:
    described = json.loads(Description.of(project).to_json())
    schema = described["data"]
    facts = {"kind": schema["kind"], "input_shapes": described["inputs"], "pictures": described["preprocessing"]}
    facts["levels"] = project.data.levels.white is not None and project.data.levels._asdict()
    facts |= {name: list(schema.get(name, ())) for name in ("columns", "targets", "vocabulary")}
    return {name: fact for name, fact in facts.items() if fact}


def _by_step(curves: Mapping[str, Array]) -> list[Iterable[object]]:
    steps: dict[int, dict[str, float]] = defaultdict(dict)
    for name, rows in curves.items():
        for step, value in rows.tolist():
            steps[int(step)][name] = value
    return [["step", *curves], *([step, *map(steps[step].get, curves)] for step in sorted(steps))]


def _read_me(project: Project, name: str, run: Run | None, score: Score, files: Files) -> Iterator[str]:
    trained = project.require_usable()
    yield f"# {_plain(name)}"
    data = f"\n- Data: {_plain(title_of(trained.data.source))}" if trained.data.source else ""
    yield f"- Weights: {_plain(trained.origin)}\n- Network: {summary.totals(project.plan)}{data}"
    yield f"## {score.evaluation.split.title()} score" if score.evaluation else "## No score"
    if score.evaluation:
        metrics = score.evaluation.metrics.items()
        yield _table("Metric", "Value", {_plain(metric_title(each[0])): metric_text(*each, 2) for each in metrics})
    yield " ".join(score.remarks)
    yield "## Using the model"
    if isinstance(script := files.get("predict.py"), bytes):
        summary_line, _, usage = (ast.get_docstring(ast.parse(script)) or "").partition("\n\n")
        yield f"{summary_line}\n\n```\npip install -r requirements.txt\n{usage}\n```"
    else:
        yield "There is no prediction script for this kind of network. Load `model.safetensors` into `model.Network`."
    if run:
        seconds = duration_text(run.clock.seconds)
        yield f"## {run.name}"
        yield f"{run.state.title()} after {run.clock.steps:,} steps and {seconds} on the {_plain(run.device)}."
        settings = {each: getattr(run.hparams, each) for each in run.hparams.names_for(project.plan)}
        yield _table("Setting", "Value", {f"`{each}`": setting_text(value) for each, value in settings.items()})
    yield "## Files"
    yield _table("File", "Contents", {f"`{file}`": what for file, what in _CONTENTS.items() if file in files})


def _table(left: str, right: str, rows: Mapping[str, str]) -> str:
    return "\n".join(f"| {first} | {second} |" for first, second in [(left, right), ("---", "---"), *rows.items()])


def _plain(text: str) -> str:
    """Markdown would make a link, a picture or HTML of some names."""
    return re.sub(r"[\\`*_\[\]<>|&#~$]", r"\\\g<0>", " ".join(text.split()))


def _csv(rows: Iterable[Iterable[object]]) -> bytes:
    def cell(value: object) -> object:
        return inert(value.replace("\0", "␀")) if isinstance(value, str) else value

    return csv_bytes(map(cell, row) for row in rows)
