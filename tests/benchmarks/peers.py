"""What people would run instead of us, each written as its own documentation teaches. Each prints samples a second.

Usage: python -m tests.benchmarks.peers tutorial|eager|keras|eager-cuda NETWORK SECONDS
"""

import os
import sys
from itertools import count
from time import perf_counter

import numpy as np
from PIL import Image

from explorer.data import sources
from explorer.interop.catalog import CATALOG
from explorer.interop.pytorch.code import write_code

WARM_UP_STEPS = 10


def torch_network(project):
    """The plain module that a person would have written."""
    exec(write_code(project.plan).text, scope := {})
    return scope["Network"]()


def resized(project):
    pixels, labels = sources.load(project.data.source).train
    side = project.plan.input_shape[-1]
    return np.stack([np.array(Image.fromarray(each[0]).resize((side, side))) for each in pixels]), labels


def torch_loop(project, seconds, epoch, device="cpu"):
    import torch

    model = torch_network(project).to(device)
    optimizer, loss_function = torch.optim.Adam(model.parameters()), torch.nn.CrossEntropyLoss()
    start, samples = None, 0
    for step, (inputs, labels) in enumerate(batch for _ in count() for batch in epoch()):
        loss = loss_function(model(inputs), labels)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        samples += len(labels)
        if step == WARM_UP_STEPS:
            loss.item()
            start, samples = perf_counter(), 0
        if start and perf_counter() - start > seconds:
            loss.item()
            return samples / (perf_counter() - start)
    return None


def tutorial(project, seconds):
    """As torchvision's MNIST does it: a picture at a time through PIL and transforms."""
    from torch.utils.data import DataLoader, Dataset
    from torchvision import transforms

    pixels, labels = sources.load(project.data.source).train
    resize = [transforms.Resize(project.plan.input_shape[1:])] * (project.plan.input_shape != project.data.shape)
    transform = transforms.Compose([*resize, transforms.ToTensor(), transforms.Normalize(0.2, 0.3)])

    class Pictures(Dataset):
        def __len__(self):
            return len(labels)

        def __getitem__(self, index):
            return transform(Image.fromarray(pixels[index, 0])), int(labels[index])

    loader = DataLoader(Pictures(), project.hparams.batch_size, shuffle=True)
    return torch_loop(project, seconds, lambda: loader)


def eager(project, seconds, device="cpu"):
    import torch

    pixels, labels = (torch.from_numpy(each).to(device) for each in resized(project))
    inputs = (pixels[:, None] / 255 - 0.2) / 0.3

    def epoch():
        return (
            (inputs[rows], labels[rows])
            for rows in torch.randperm(len(labels), device=device).split(project.hparams.batch_size)
        )

    return torch_loop(project, seconds, epoch, device)


def keras_network(keras, plan):
    layers, values = keras.layers, {}
    for step in plan.in_use:
        ours, given = step.node.layer, [values[key] for key in step.sources]
        match type(ours).__name__:
            case "Input":
                values[step.key] = keras.Input((*ours.shape[1:], ours.shape[0]))
                continue
            case "Conv2d":
                padding = "same" if ours.padding == "same" else "valid"
                layer = layers.Conv2D(ours.filters, ours.kernel, ours.stride, padding, use_bias=ours.bias)
            case "Dense":
                layer = layers.Dense(ours.units, use_bias=ours.bias)
            case "Dropout":
                layer = layers.Dropout(ours.rate)
            case "ReLU" | "Tanh" as name:
                layer = layers.Activation(name.lower())
            case name:
                names = {
                    "BatchNorm": "BatchNormalization",
                    "MaxPool": "MaxPooling2D",
                    "GlobalAveragePool": "GlobalAveragePooling2D",
                    "AveragePool": "AveragePooling2D",
                    "Output": "Identity",
                }
                layer = getattr(layers, names.get(name, name))(*[2] * (name in ("MaxPool", "AveragePool")))
        values[step.key] = layer(given if len(given) > 1 else given[0])
    return keras.Model(values[plan.inputs[0].key], values[plan.outputs[0].key])


def keras_on_jax(project, seconds):
    """Compiling is left out of its time."""
    os.environ["KERAS_BACKEND"] = "jax"
    import keras

    model, size = keras_network(keras, project.plan), project.hparams.batch_size
    assert sum(np.prod(each.shape) for each in model.trainable_weights) == project.plan.parameters
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True), metrics=["accuracy"])
    pixels, labels = resized(project)
    inputs = (pixels[..., None] / np.float32(255) - 0.2) / 0.3

    def speed(steps):
        start, rows = perf_counter(), np.arange(steps * size) % len(labels)
        model.fit(inputs[rows], labels[rows], batch_size=size, verbose=0)
        return steps * size / (perf_counter() - start)

    speed(WARM_UP_STEPS)
    return speed(max(WARM_UP_STEPS, round(seconds * speed(2 * WARM_UP_STEPS) / size)))


PEERS = {
    "tutorial": tutorial,
    "eager": eager,
    "keras": keras_on_jax,
    "eager-cuda": lambda *given: eager(*given, "cuda"),
}

if __name__ == "__main__":
    print(PEERS[sys.argv[1]](CATALOG[sys.argv[2]].project, float(sys.argv[3])))
