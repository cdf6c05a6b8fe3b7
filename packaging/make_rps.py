"""Trains the bundled rock-paper-scissors weights. It takes about 25 minutes on two cores.

Usage: python packaging/make_rps.py HANDS_FOLDER BACKGROUNDS_FOLDER

HANDS_FOLDER has rock, paper and scissors folders of Julien de la Bruère-Terreault's photos on a green mat.
BACKGROUNDS_FOLDER has any photos without hands; assets/CREDITS.txt names those that were used.
"""

import io
import sys
from dataclasses import replace
from pathlib import Path

import hand_model
import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from explorer.core.jobs import prepare_for_training
from explorer.data.dataset import Dataset, Split
from explorer.graph import edits
from explorer.graph.weights import head_keys
from explorer.interop.catalog import CATALOG
from explorer.interop.checkpoints import FetchWeights
from explorer.interop.export_file import export
from explorer.project.project import Project
from explorer.runtime.device import choose_device
from explorer.tasks.classification.presets.camera import RPS
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.run import Checkpoint, Run
from explorer.training.trainer import Trainer

SIDE = RPS.data.shape[-1]
SAMPLES = {"train": 64_000, "validation": 800}
RECIPE = Hyperparameters(length=1, learning_rate=0.0005, batch_size=48, weight_decay=0.05)
FROZEN_BLOCKS = 4
"""The early layers are most of the arithmetic, and ImageNet's edges and textures serve as they are."""
ARM = 260
"""In the photos' pixels."""
RENDERED = 500
"""Hands per move, beside about 700 photos."""
rng = np.random.default_rng(0)


def cut_out(path):
    """The hand on transparency."""
    pixels = np.array(Image.open(path).convert("RGB"), np.float32)[:, 18:-3]
    red, green, blue = np.moveaxis(pixels, 2, 0)
    solid = (green - np.maximum(red, blue)) / (green + 20) < 0.06
    mask = Image.fromarray(solid.astype(np.uint8) * 255).filter(ImageFilter.MinFilter(5))
    alpha = np.asarray(mask.filter(ImageFilter.MaxFilter(3)).filter(ImageFilter.GaussianBlur(0.8)))
    pixels[..., 1] = np.minimum(green, 0.55 * red + 0.5 * blue)  # the mat tints the skin
    return np.dstack([pixels.astype(np.uint8), alpha])


def with_arm(hand, move):
    """The hand with its arm drawn out to the right so that it leaves any frame, its middle, and its length.

    Every move is pasted at the same range of sizes, so that size gives none of them away.
    """
    rows, columns = np.nonzero(hand[..., 3] > 128)
    left, length = np.percentile(columns, 0.5), 125 if move == "rock" else 180
    middle = left + length / 2, np.mean(rows[columns < left + length])
    return np.pad(hand, ((0, 0), (0, ARM), (0, 0)), mode="edge"), middle, length


def colour(wall=False):
    grey = rng.uniform(110, 250) if wall else rng.uniform(0, 255)
    return tuple(np.clip(grey + rng.normal(0, 18 if wall or rng.random() < 0.6 else 70, 3), 0, 255).astype(int))


def background(photos):
    if rng.random() < 0.4:
        photo = photos[rng.integers(len(photos))]
        side = int(min(photo.size) * rng.uniform(0.15, 1))
        x, y = (rng.integers(0, size - side + 1) for size in photo.size)
        return photo.resize((SIDE, SIDE), box=(x, y, x + side, y + side)).rotate(90 * rng.choice([0, 0, 1, 2, 3]))
    picture = Image.new("RGB", (SIDE, SIDE), colour(wall=True))
    draw = ImageDraw.Draw(picture)
    for _ in range(rng.choice([0, 1, 2, 4, 8, 16])):
        (x1, x2), (y1, y2) = np.sort(rng.integers(-SIDE // 2, 3 * SIDE // 2, (2, 2)))
        shape = rng.choice([draw.rectangle, draw.ellipse, draw.line], p=[0.6, 0.1, 0.3])
        shape((x1, y1, x2, y2), fill=colour(), width=int(rng.integers(1, 7)))
    if rng.random() < 0.25:
        picture = Image.blend(picture, background(photos), rng.uniform(0.1, 0.4))
    return picture.filter(ImageFilter.GaussianBlur(rng.uniform(0, 1.5)))


def pasted(picture, hand, middle, length):
    hand = hand.copy()
    tone = rng.uniform(0.45, 1.25) * (1 + rng.normal(0, 0.06, 3))
    hand[..., :3] = np.clip(255 * (hand[..., :3] / 255) ** rng.uniform(0.7, 1.5) * tone, 0, 255)
    if rng.random() < 0.3:
        hand[:, hand.shape[1] - ARM - rng.integers(0, 15) :, :3] = colour()  # a sleeve
    angle = rng.normal(-np.pi / 2, 0.5) if rng.random() < 0.5 else rng.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    squash = np.array([[rng.uniform(0.85, 1.3), rng.normal(0, 0.1)], [0, rng.uniform(0.85, 1.2) * rng.choice([-1, 1])]])
    matrix = squash @ turn * length / (SIDE * rng.uniform(0.35, 1.05))
    shift = middle - matrix @ (SIDE * rng.uniform(0.35, 0.65, 2))
    affine = np.column_stack([matrix, shift]).ravel().tolist()
    placed = Image.fromarray(hand).transform((SIDE, SIDE), Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR)
    if rng.random() < 0.5:
        shadow = placed.getchannel("A").filter(ImageFilter.GaussianBlur(rng.uniform(2, 7))).point(lambda a: a // 3)
        picture.paste("black", tuple(rng.integers(-12, 13, 2)), shadow)
    picture.paste(placed, mask=placed)
    return picture


def as_a_webcam_sees(picture):
    light = np.asarray(Image.fromarray(rng.uniform(0.7, 1.2, (3, 3)).astype(np.float32)).resize((SIDE, SIDE)))
    values = np.asarray(picture, np.float32) * light[..., None] * (1 + rng.normal(0, 0.05, 3)).astype(np.float32)
    values += rng.standard_normal(values.shape, np.float32) * rng.uniform(0, 6)
    picture = Image.fromarray(values.clip(0, 255).astype(np.uint8)).filter(
        ImageFilter.GaussianBlur(rng.uniform(0, 1.1))
    )
    picture = ImageEnhance.Contrast(ImageEnhance.Color(picture).enhance(rng.uniform(0.2, 1.3))).enhance(
        rng.uniform(0.55, 1.25)
    )
    (ImageOps.mirror(picture) if rng.random() < 0.5 else picture).save(
        compressed := io.BytesIO(), "JPEG", quality=int(rng.integers(35, 95))
    )
    return np.asarray(Image.open(compressed)).transpose(2, 0, 1)


def synthesise(hands, photos, count):
    images, targets = np.empty((count, *RPS.data.shape), np.uint8), rng.choice(4, count, p=[0.27, 0.27, 0.27, 0.19])
    for index, target in enumerate(targets):
        picture = background(photos)
        if target < len(hands):
            picture = pasted(picture, *hands[target][rng.integers(len(hands[target]))])
        images[index] = as_a_webcam_sees(picture)
    return Split(images, targets)


def hands_showing(move, folder):
    rendered = [hand_model.render(rng, move) for _ in range(RENDERED)]
    return [with_arm(hand, move) for hand in (*rendered, *map(cut_out, sorted((folder / move).iterdir())))]


def make_dataset(hands_folder, backgrounds_folder):
    photos = [Image.open(path).convert("RGB") for path in sorted(backgrounds_folder.iterdir())]
    hands = [hands_showing(move, hands_folder) for move in RPS.data.labels[:3]]
    train = synthesise([each[:-50] for each in hands], photos, SAMPLES["train"])
    validation = synthesise([each[-50:] for each in hands], photos, SAMPLES["validation"])
    return Dataset(replace(RPS.data, source="synthetic"), train, validation, None)


def train(dataset):
    graph = RPS.untrained.graph
    frozen = edits.freeze(graph, [node.id for node in graph.ordered[1 : 1 + FROZEN_BLOCKS]], True)
    mobilenet = CATALOG["mobilenet-v2"].project
    weights, heads = FetchWeights(mobilenet).work().weights, head_keys(mobilenet.plan)
    start = Checkpoint({key: held for key, held in weights.items() if key not in heads})
    trainer = Trainer(
        Run(frozen, dataset.schema, RECIPE, 1, RPS.preprocessing, checkpoint=start), dataset, choose_device("auto")
    )
    while not trainer.done:
        trainer.step()
    run = trainer.finish()
    print(run.curves["validation accuracy"])
    return Project(graph, dataset.schema).using(run)


if __name__ == "__main__":
    prepare_for_training()
    print(export(train(make_dataset(*map(Path, sys.argv[1:]))), RPS.name, RPS.weights_path))
