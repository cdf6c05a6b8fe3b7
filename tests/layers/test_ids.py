"""What files and scripts know a layer by. A line here changes only together with a migration."""
# ruff: noqa: E501

from pathlib import Path

import pytest

from explorer.interop.opening import open_network
from explorer.layers.layer import LAYERS
from explorer.project import file
from explorer.project.migrations import _store_layer_ids
from tests.helpers import same_weights

# By id: the name on the command line, and the stored settings with their choices.
FROZEN = {
    "adaptive_average_pool": ("AdaptiveAveragePool", "size"),
    "adaptive_max_pool": ("AdaptiveMaxPool", "size"),
    "add": ("Add", ""),
    "average_pool": ("AveragePool", "kernel, stride, padding, ceil_mode, count_padding"),
    "batch_norm": ("BatchNorm", "epsilon, momentum"),
    "block": ("Block", "repeat, kind, graph"),
    "block_input": ("BlockInput", ""),
    "block_output": ("BlockOutput", ""),
    "concatenate": ("Concatenate", "axis"),
    "constant": ("Constant", "shape, value"),
    "conv1d": (
        "Conv1d",
        "kernel, stride, padding, dilation, padding_mode=zeros|reflect|replicate|circular, bias, filters, groups",
    ),
    "conv2d": (
        "Conv2d",
        "kernel, stride, padding, dilation, padding_mode=zeros|reflect|replicate|circular, bias, filters, groups",
    ),
    "cross_attention": ("CrossAttention", "heads"),
    "cube": ("Cube", ""),
    "dense": ("Dense", "units, bias, tied"),
    "depthwise_conv2d": (
        "DepthwiseConv2d",
        "kernel, stride, padding, dilation, padding_mode=zeros|reflect|replicate|circular, bias, multiplier",
    ),
    "dropout": ("Dropout", "rate"),
    "elu": ("ELU", "alpha"),
    "embedding": ("Embedding", "width"),
    "flatten": ("Flatten", ""),
    "gelu": ("GELU", ""),
    "global_average_pool": ("GlobalAveragePool", ""),
    "global_max_pool": ("GlobalMaxPool", ""),
    "gru": ("GRU", "units, layers, bidirectional, output=all steps|last step"),
    "hardsigmoid": ("Hardsigmoid", ""),
    "hardswish": ("Hardswish", ""),
    "hardtanh": ("Hardtanh", ""),
    "identity": ("Identity", ""),
    "input": ("Input", "shape, vocabulary, decoder"),
    "layer_norm": ("LayerNorm", "epsilon"),
    "leaky_relu": ("LeakyReLU", "slope"),
    "local_response_norm": ("LocalResponseNorm", "size, alpha, beta, k"),
    "log_softmax": ("LogSoftmax", ""),
    "lstm": ("LSTM", "units, layers, bidirectional, output=all steps|last step"),
    "max_pool": ("MaxPool", "kernel, stride, padding, ceil_mode"),
    "maxout": ("Maxout", "pieces"),
    "mean": ("Mean", "axes, keep_axes"),
    "multiply": ("Multiply", ""),
    "one_hot": ("OneHot", ""),
    "opaque": ("Opaque", "operation, takes, gives, weight_count, macs, uncounted"),
    "output": (
        "Output",
        "target=class|group, loss=auto|cross-entropy|binary cross-entropy|mean squared error|huber, loss_weight, auxiliary",
    ),
    "parameter": ("Parameter", "shape"),
    "permute": ("Permute", "order"),
    "positional_encoding": ("PositionalEncoding", "vectors=learnt|sinusoidal"),
    "rational_tanh": ("RationalTanh", ""),
    "rbm": ("RBM", "units"),
    "relu": ("ReLU", ""),
    "relu6": ("ReLU6", ""),
    "reshape": ("Reshape", "shape"),
    "rnn": ("RNN", "units, layers, bidirectional, output=all steps|last step"),
    "rrelu": ("RReLU", "lower, upper"),
    "self_attention": ("SelfAttention", "heads, causal"),
    "si_lu": ("SiLU", ""),
    "sigmoid": ("Sigmoid", ""),
    "softmax": ("Softmax", ""),
    "softplus": ("Softplus", ""),
    "softsign": ("Softsign", ""),
    "split": ("Split", "sizes, axis"),
    "stochastic_depth": ("StochasticDepth", "rate"),
    "stop_gradient": ("StopGradient", ""),
    "tanh": ("Tanh", ""),
    "transposed_conv2d": ("TransposedConv2d", "filters, kernel, stride, padding, output_padding, groups, bias"),
    "upsample": ("Upsample", "scale, mode=nearest|linear"),
}
SAMPLES = Path(__file__).parent.parent / "project" / "format-1"


def described(kind):
    settings = (f"{name}={'|'.join(kind.choices(name))}".rstrip("=") for name in kind.model_fields)
    return kind.__name__, ", ".join(settings)


def test_ids_and_stored_settings_stay():
    assert {each: described(kind) for each, kind in LAYERS.items()} == FROZEN


@pytest.mark.parametrize("layer_id", FROZEN)
def test_a_class_name_of_format_1_becomes_the_id(layer_id):
    layer = {"type": FROZEN[layer_id][0]}
    _store_layer_ids({"nodes": [{"layer": layer}]})
    assert layer == {"type": layer_id}


def test_an_onnx_file_of_format_1_opens_as_it_was_drawn():
    exported, project = open_network(str(SAMPLES / "text.onnx")).project, file.load(SAMPLES / "text.nnx")
    assert exported.graph == project.graph
    assert exported.data.vocabulary == project.data.vocabulary
    assert same_weights(exported.weights, project.weights)
