import random
import re
from math import ceil, floor

import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from explorer.core.errors import UserError
from explorer.layers import PALETTE, activation
from explorer.layers.convolution import Conv2d
from explorer.layers.embedding import CharacterReader
from explorer.layers.layer import LAYERS, ShapeError
from explorer.layers.merge import Add
from explorer.layers.normalisation import StochasticDepth
from explorer.runtime.activations import curve
from explorer.runtime.module import instantiate
from tests.random_networks import KINDS, random_layer, random_shape


def accepted_cases(kind, count=25):
    rng, cases = random.Random(kind.__name__), []
    for _ in range(3000):
        layer, shape = random_layer(rng, kind), random_shape(rng)
        if isinstance(layer, CharacterReader):
            shape = rng.randint(1, 12), rng.randint(2, 9)
        shapes = [shape, *(tuple(rng.choice([size, size, 1]) for size in shape) for _ in range(layer.input_count - 1))]
        try:
            cases.append((layer, shapes, layer.analyse(*shapes)))
        except ShapeError:
            continue
        if len(cases) == count:
            return cases
    pytest.fail(f"{kind.__name__} accepted only {len(cases)} random inputs")


def sample_for(layer, shape):
    if isinstance(layer, CharacterReader):
        return torch.randint(shape[-1], (2, *shape[:-1]))
    return torch.randn(2, *shape)


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("kind", KINDS)
def test_analysis_equals_the_real_layer(kind, monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # the counter cannot see into fused kernels
    for layer, shapes, analysis in accepted_cases(kind):
        module = instantiate(analysis.code, len(shapes))
        with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
            output = module(*(sample_for(layer, shape) for shape in shapes))
        outputs = output if layer.output_count > 1 else [output]
        assert [each.shape for each in outputs] == [(2, *each) for each in (analysis.shape, *analysis.other_shapes)]
        assert {name: tuple(value.shape) for name, value in module.state_dict().items()} == analysis.tensors
        assert sum(value.numel() for value in module.parameters()) == analysis.parameter_count
        assert counter.get_total_flops() == 2 * 2 * analysis.macs, layer


@pytest.mark.parametrize("kind", KINDS)
def test_the_arithmetic_shown_adds_up(kind):
    for _, _, analysis in accepted_cases(kind):
        for subject, _, numbers in analysis.formulas:
            worked = numbers.translate(str.maketrans({"·": "*", "−": "-", ",": "", "⌊": "floor(", "⌈": "ceil("}))
            left, right = re.sub("[⌋⌉]", ")", worked).split(" = ")
            assert eval(left, {"ceil": ceil, "floor": floor}) == int(right), numbers
            stated = {"Parameters": [analysis.parameter_count], "Multiply-adds": [analysis.macs]}
            assert int(right) in stated.get(subject, analysis.shape)


def test_a_convolution_explains_its_own_numbers():
    formulas = {each.subject: each.numbers for each in Conv2d(filters=32).analyse((1, 28, 28)).formulas}
    assert formulas["Parameters"] == "(3·3·1 + 1)·32 = 320"
    assert formulas["Output size"] == "⌊(28 + 2·1 − 3) / 1⌋ + 1 = 28"


def test_every_layer_explains_itself_and_its_settings():
    assert len({kind.title for kind in LAYERS.values()}) == len(LAYERS)
    for kind in PALETTE:
        assert kind.explanation().endswith((".", "?")), kind
        assert set(kind.names()) == set(kind.model_fields), kind


@pytest.mark.parametrize("typed", ["1x7", "1×7", "1, 7", " 1 X 7 ", (1, 7), [1, 7]])
def test_sizes_can_be_typed_in_any_usual_way(typed):
    assert Conv2d().changed(kernel=typed).kernel == (1, 7)


@pytest.mark.parametrize("setting", [{"kernel": 0}, {"kernel": "big"}, {"filters": -1}, {"padding": "1x2x3"}])
def test_a_bad_setting_is_refused_by_name(setting):
    with pytest.raises(UserError, match=f"Convolution: {next(iter(setting))} should"):
        Conv2d().changed(**setting)


def test_a_misfit_names_both_shapes():
    with pytest.raises(ShapeError, match="8×4×4 and 16×2×2"):
        Add().analyse((8, 4, 4), (16, 2, 2))


@pytest.mark.parametrize("kind", [kind for kind in PALETTE if issubclass(kind, activation.Activation)])
def test_an_activations_derivative_is_its_curves_slope(kind):
    x, values, slopes = map(torch.tensor, curve(kind(), reach=7))
    measured = (values[2:] - values[:-2]) / (x[2:] - x[:-2])
    at_kinks = ~torch.isclose(measured, slopes[1:-1], atol=0.01, rtol=0.01)
    assert at_kinks.sum() <= 4
    assert values.std() > 0.1


def test_rational_tanh_follows_its_formula():
    module = instantiate(activation.RationalTanh().code, 1)
    expected = 1.7159 * (1 - 1 / (1 + 1 + 1 + 1.41645))
    assert module(torch.tensor([-1.5, 1.5])).tolist() == pytest.approx([-expected, expected])


def test_stochastic_depth_drops_whole_samples_in_training_only():
    torch.manual_seed(0)
    module, ones = instantiate(StochasticDepth(rate=0.5).analyse((3, 2)).code, 1), torch.ones(50, 3, 2)
    assert set(module(ones).sum(dim=(1, 2)).tolist()) == {0, 12}
    assert torch.equal(module.eval()(ones), ones)
