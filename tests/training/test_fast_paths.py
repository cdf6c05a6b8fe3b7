"""Each faster path gives the plain path's results."""

from copy import deepcopy

import numpy as np
import pytest
import torch

from explorer.interop.catalog import CATALOG
from explorer.runtime.inspection import Probe
from explorer.runtime.module import Network
from explorer.tasks.classification import streaming
from explorer.tasks.classification.predictor import PicturePredictor
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.updates import LeanAdam, TorchUpdate
from tests.helpers import steps, trainer_for
from tests.scenes import scene


@pytest.mark.parametrize("name", ["mlp", "lenet5", "gpt"])
def test_the_cpus_shortcuts_give_the_same_outputs_and_gradients(name, monkeypatch):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    project = CATALOG[name].untrained
    inputs = trainer_for(steps(project, 1)).task.batch(0, 64).inputs
    plain = Network(project.plan).eval()
    quick = deepcopy(plain).place(torch.device("cpu"))
    if [*map(type, plain.modules())] == [*map(type, quick.modules())]:
        pytest.skip("This torch has no oneDNN.")

    def results(network):
        (scores,) = network(*inputs)
        return scores, torch.autograd.grad(scores.sin().mean(), [*network.parameters()])

    torch.testing.assert_close(results(quick), results(plain), atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize("optimizer", ["adam", "adamw"])
def test_the_lean_adam_is_torchs(optimizer):
    def after_steps(kind):
        weight = torch.linspace(-1, 1, 12).requires_grad_()
        update = kind([weight], Hyperparameters(optimizer=optimizer, weight_decay=0.1, momentum=0.8, beta2=0.9))
        for step in range(20):
            weight.grad = (step * weight).cos().detach()
            update.step(0.01 * step)
        return weight

    torch.testing.assert_close(after_steps(LeanAdam), after_steps(TorchUpdate))


@pytest.mark.parametrize("layer", [0, 5, -1])
def test_onnx_runtime_takes_over_a_stream_with_the_same_answers(layer, monkeypatch):
    monkeypatch.setattr(streaming, "PATIENCE_SECONDS", 0)
    handed_over, runtime = [], streaming._runtime
    monkeypatch.setattr(streaming, "_runtime", lambda *given: handed_over.append(runtime(*given)) or handed_over[0])
    project = CATALOG["rps"].project
    watched = [step for step in project.plan.in_use if step.inputs and step.outputs][layer]
    predictor = PicturePredictor(project)
    by_torch, by_runtime = (predictor(scene("paper"), Probe(watched.key)) for _ in range(2))
    assert handed_over and by_runtime.probabilities == pytest.approx(by_torch.probabilities, abs=1e-4)
    for name in ("arriving", "values"):
        np.testing.assert_allclose(getattr(by_runtime.inspection, name), getattr(by_torch.inspection, name), atol=1e-3)
