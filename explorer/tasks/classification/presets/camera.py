"""The networks for the webcam."""

from explorer.data.dataset import NO_DATA
from explorer.data.images.preprocessing import IMAGENET_MEAN, IMAGENET_STD, Preprocessing
from explorer.data.schemas import ImageSchema
from explorer.interop.preset import Preset
from explorer.tasks.classification import ClassificationSettings
from explorer.tasks.classification.presets import graphs

_SHAPE = (3, 128, 128)

RPS = Preset(
    name="rps",
    title="Rock, paper, scissors",
    family="Webcam",
    year=None,
    authors="MobileNet v2, fine-tuned",
    tagline="Already trained. Play against it with your webcam.",
    idea="Photos of hands on a green mat were cut out and, with rendered hands, pasted onto made-up backgrounds. "
    "MobileNet v2, which had learnt ImageNet, then learnt the three moves from those, and 'none' from the backgrounds "
    "alone. It has never seen a real room, so teaching it yours helps.",
    experiment="On the Play page, turn on Grad-CAM to see which part of your hand it goes by.",
    graph=graphs.rock_paper_scissors,
    data=ImageSchema(NO_DATA, ("rock", "paper", "scissors", "none"), _SHAPE),
    hparams=ClassificationSettings(length=5, learning_rate=0.0005, batch_size=32),
    bundled=True,
    preprocessing=Preprocessing("photo", _SHAPE, IMAGENET_MEAN, IMAGENET_STD),
)
