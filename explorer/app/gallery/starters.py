"""The cards that start something of the user's own."""

from typing import NamedTuple


class Starter(NamedTuple):
    title: str
    tagline: str
    icon: str
    introduction: str
    steps: tuple[str, ...]


STARTERS = {
    "new": Starter(
        "Blank network",
        "Build your own by drag and drop.",
        "plus-circle",
        "An input, an output, and room for your own idea.",
        (
            "Drag Convolution, ReLU, Max pooling, Flatten and Dense onto the wire. Each shape appears as you go.",
            "Press Train, and watch it learn to read digits.",
            "On the Play page, draw a digit of your own.",
        ),
    ),
    "teach": Starter(
        "Teach it anything",
        "Show the webcam a few things, and it knows them.",
        "video-camera",
        "It builds on MobileNet v2, which Open downloads once (14 MB).",
        (
            "Turn the camera on.",
            "Hold each class's button for a few seconds while you show that thing.",
            "Show it one of them. It has already learnt.",
        ),
    ),
}
"""By the name of the window's action that each stands for."""
