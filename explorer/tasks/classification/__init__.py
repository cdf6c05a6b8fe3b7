"""Image classification."""

from typing import Literal

from pydantic import Field

from explorer.core.lazy import Lazy
from explorer.data.schemas import ImageSchema
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.spec import TaskSpec


class ClassificationSettings(Hyperparameters):
    """The hyperparameters of image classification."""

    task: str = "classification"
    augmentation: Literal["none", "upright", "mirrored"] = Field(
        default="none", description="Turns, zooms, shifts and relights each picture at random. Mirrored also flips it"
    )


class Spec(TaskSpec):
    """The declaration of image classification as a task."""

    title = "Image classification"
    learns_from = ImageSchema
    settings = ClassificationSettings
    presets = Lazy(__name__, "presets:PRESETS")
    task = Lazy(__name__, "task:ClassifyPictures")
    predictor = Lazy(__name__, "predictor:PicturePredictor")
    page = Lazy(__name__, "ui.page:PicturePage")
    advice = Lazy(__name__, "advice:advise")
    predict_script = f"{__name__}.predict_script"
    train_script = f"{__name__}.train_script"


SPEC = Spec()
