import numpy as np
import pytest
import torch
from PIL import Image

from explorer.graph import receptive_field
from explorer.graph.planner import plan
from explorer.graph.sketch import chain
from explorer.interop.catalog import CATALOG
from explorer.layers.convolution import Conv2d, DepthwiseConv2d
from explorer.layers.ends import Input, Output
from explorer.layers.pooling import AveragePool, MaxPool
from explorer.runtime.inspection import Probe
from explorer.runtime.module import Network, instantiate
from explorer.tasks.classification.predictor import PicturePredictor
from explorer.tasks.classification.sliding import Sliding
from tests.helpers import node
from tests.layers.test_layers import accepted_cases
from tests.scenes import scene


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("kind", [Conv2d, DepthwiseConv2d, MaxPool, AveragePool])
def test_stepping_through_gives_the_layers_own_output(kind):
    cases = [case for case in accepted_cases(kind) if len(case[1][0]) == 3]
    assert cases
    for layer, (shape,), analysis in cases:
        module, arriving = instantiate(analysis.code, 1), torch.randn(shape)
        sliding = Sliding(layer, {name: value.numpy() for name, value in module.state_dict().items()}, arriving.numpy())
        for (channel, row, column), value in np.ndenumerate(module(arriving[None])[0].detach().numpy()):
            assert sliding.at(channel, 0, row, column).result == pytest.approx(value, abs=1e-5)


def test_a_units_region_is_the_pixels_that_reach_it():
    layers = (Conv2d(filters=2, kernel=7, stride=2), AveragePool(kernel=3, padding=1), Conv2d(filters=1, padding=0))
    planned, picture = (
        plan(chain(Input(shape=(1, 64, 64)), *layers, Output())),
        torch.randn(1, 1, 64, 64, requires_grad=True),
    )
    Network(planned)(picture)[0][0, 0, 3, 9].backward()
    seen = picture.grad[0, 0].nonzero()
    expected = list(zip(seen.min(dim=0).values.tolist(), (seen.max(dim=0).values + 1).tolist(), strict=True))
    assert receptive_field.region(planned.outputs[0].signal.field, (3, 9)) == expected


def test_grad_cam_of_a_pooled_head_is_its_class_activation_map():
    project = CATALOG["rps"].project
    last = project.plan.by_key[node(project.graph, "pool1").id].sources[0]
    answer = PicturePredictor(project)(scene("scissors"), Probe(last, explain=3))
    expected = np.einsum(
        "c,chw->hw", project.weights[node(project.graph, "dense1").id]["weight"][3], answer.inspection.values
    )
    assert answer.heat == pytest.approx(expected.clip(min=0) / expected.max(), abs=1e-4)


def test_looking_changes_neither_the_answer_nor_the_statistics(trained):
    norm, picture = node(trained.graph, "norm1").id, Image.fromarray(np.eye(28, dtype=np.uint8) * 255)
    predictor, before = PicturePredictor(trained), trained.weights[norm]["running_mean"].copy()
    plain, usual, training = (predictor(picture, probe) for probe in (None, Probe(norm), Probe(norm, training=True)))
    assert plain.probabilities == usual.probabilities == training.probabilities
    assert training.inspection.values.mean(axis=(1, 2)) == pytest.approx(trained.weights[norm]["bias"], abs=1e-4)
    assert not np.allclose(training.inspection.values, usual.inspection.values, atol=0.01)
    assert np.array_equal(trained.weights[norm]["running_mean"], before)
