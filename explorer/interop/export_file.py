"""Taking a project away in another format, which the file's extension picks."""

from collections.abc import Callable
from pathlib import Path

import safetensors.numpy

from explorer.core.errors import UserError, explaining
from explorer.core.files import replacing
from explorer.core.wording import listing
from explorer.graph.plan import Plan
from explorer.graph.planner import plan
from explorer.graph.weights import Weights, completed, untrained
from explorer.interop.description import KEY, Description
from explorer.interop.diagram import write_png, write_svg
from explorer.interop.pytorch.code import write_code
from explorer.interop.state_dict import state_dict_of
from explorer.interop.table import write_csv
from explorer.project.project import Project
from explorer.training.checks import require_room_for_weights

FORMATS = {
    ".py": "PyTorch code",
    ".onnx": "ONNX model",
    ".safetensors": "Weights",
    ".csv": "Summary table",
    ".svg": "Diagram",
    ".png": "Diagram",
}
WITH_WEIGHTS = (".onnx", ".safetensors")


def export(project: Project, name: str, path: Path) -> str:
    """Gives a sentence that says what was written, and with which weights."""
    suffix, planned = path.suffix.lower(), plan(project.graph)
    writers: dict[str, Callable[[], bytes]] = {
        ".py": lambda: write_code(planned).text.encode(),
        ".onnx": lambda: _onnx(project, planned),
        ".safetensors": lambda: _safetensors(project, planned),
        ".csv": lambda: write_csv(planned),
        ".svg": lambda: write_svg(project.graph, planned, name).encode(),
        ".png": lambda: write_png(write_svg(project.graph, planned, name)),
    }
    if suffix not in writers:
        raise UserError(f"{path.name} has no extension that can be exported. Use {listing(list(FORMATS), most=9)}.")
    content = writers[suffix]()
    with explaining(f"{path} could not be written"), replacing(path) as file:
        file.write(content)
    return f"Exported {path.name}." + (f" Weights: {_origin(project, planned)}." if suffix in WITH_WEIGHTS else "")


def _origin(project: Project, planned: Plan) -> str:
    if not project.trained:
        return "random, since the network is untrained"
    if project.is_usable:
        return project.origin
    fresh = [step.path for step in untrained(planned, project.weights)]
    return project.trained.origin + f"; random for {listing(fresh)}" * bool(fresh)


def _complete(project: Project, planned: Plan, keys: list[str]) -> Weights:
    require_room_for_weights(planned)
    return completed(planned, project.weights, keys)


def _safetensors(project: Project, planned: Plan) -> bytes:
    keys = write_code(planned).layers
    tensors = state_dict_of(planned, _complete(project, planned, keys), keys)
    return safetensors.numpy.save(tensors, {KEY: Description.of(project).to_json()})


def _onnx(project: Project, planned: Plan) -> bytes:
    from explorer.interop.onnx.writer import write_onnx

    planned.require_runnable()
    weights = _complete(project, planned, [step.key for step in planned.outputs])
    return write_onnx(project, weights)
