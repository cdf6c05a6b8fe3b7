"""Simple pictures that stand for what a webcam sees."""

import numpy as np
from PIL import Image, ImageDraw

SKIN = (205, 150, 120)


def scene(thing, seed=0):
    """A wall with a drawn fist, open hand or two fingers in front of it, or with nothing."""
    rng = np.random.default_rng(seed)
    picture = Image.new("RGB", (640, 480), (190, 195, 200))
    draw, (x, y) = ImageDraw.Draw(picture), rng.integers(-15, 15, 2) + np.array([320, 280])
    tips = {"rock": [], "scissors": [(-70, -210), (40, -220)], "none": None}.get(
        thing, [(-150, -60), (-80, -200), (-20, -225), (45, -215), (100, -165)]
    )
    if tips is not None:
        draw.rectangle((x - 45, y, x + 45, 480), fill=SKIN)
        draw.ellipse((x - 75, y - 85, x + 75, y + 85), fill=SKIN)
        for across, up in tips:
            draw.line((x + across / 4, y, x + across, y + up), fill=SKIN, width=34)
            draw.ellipse((x + across - 17, y + up - 17, x + across + 17, y + up + 17), fill=SKIN)
    grain = rng.normal(rng.uniform(-12, 12), 6, (480, 640, 1))
    return Image.fromarray((np.asarray(picture) + grain).clip(0, 255).astype(np.uint8))


def write_scenes(folder, things=("rock", "paper"), count=10):
    for thing in things:
        (folder / thing).mkdir(parents=True)
        for seed in range(count):
            scene(thing, seed).save(folder / thing / f"{seed}.jpg")
    return folder


def blotches(seed, size=(32, 32), colour=(128, 128, 128)):
    """A smooth picture of its own for each seed, around a colour."""
    coarse = np.random.default_rng(seed).uniform(-30, 30, (6, 6, 1)) + colour
    return Image.fromarray(coarse.astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)
