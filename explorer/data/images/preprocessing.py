"""From a picture to a network's input. It is stored with the weights, and serves training and use alike."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field, FiniteFloat, with_config

from explorer.data.images.framing import Framing, frame

if TYPE_CHECKING:
    from torch import Tensor

IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_MOST_MEASURED = 10_000_000
_Side = Annotated[int, Field(ge=1, le=8192)]
_PerChannel = Annotated[tuple[FiniteFloat, ...], Field(min_length=1, max_length=3)]


@with_config(serialize_by_alias=True)
@dataclass(frozen=True)
class Preprocessing:
    """How a picture is framed and scaled."""

    framing: Framing
    shape: tuple[_Side, _Side, _Side]
    """Of the training pictures."""
    mean: _PerChannel
    std: Annotated[_PerChannel, Field(alias="deviation")]
    """Per channel, of values between 0 and 1."""
    crop: Annotated[float, Field(gt=0, le=1)] = 1.0
    bicubic: bool = False
    stretch: bool = False
    """Whether a photo is squeezed into the shape, instead of cut to it."""
    bgr: bool = False
    """Whether the channels are reversed once they are scaled."""

    @classmethod
    def fitted_to(
        cls, pictures: NDArray[np.uint8], framing: Framing, inherited: Preprocessing | None = None
    ) -> Preprocessing:
        """The preprocessing that suits training pictures. Inherited weights keep the scale of input that they know."""
        sample = pictures[: min(2000, _MOST_MEASURED // pictures[0].size + 1)] / np.float32(255)
        if inherited:
            return cls(framing, sample.shape[1:], inherited.mean, inherited.std, bgr=inherited.bgr)
        mean, std = sample.mean(axis=(0, 2, 3)), sample.std(axis=(0, 2, 3)).clip(min=0.01)
        return cls(framing, sample.shape[1:], tuple(mean.tolist()), tuple(std.tolist()))

    def pixels(self, image: Image.Image) -> NDArray[np.uint8]:
        """A picture as it would be in the dataset: channels × height × width."""
        channels, height, width = self.shape
        if self.stretch:
            left, top = (side * (1 - self.crop) / 2 for side in image.size)
            method = Image.Resampling.BICUBIC if self.bicubic else Image.Resampling.BILINEAR
            framed = image.resize((width, height), method, (left, top, image.width - left, image.height - top))
        else:
            framed = frame(image, self.framing, (width, height), self.crop, self.bicubic)
        return np.atleast_3d(np.array(framed.convert("L" if channels == 1 else "RGB"))).transpose(2, 0, 1)

    def inputs(self, pixels: Tensor, shape: tuple[int, ...]) -> Tensor:
        """A batch of bytes as input for a network that takes `shape`."""
        import torch  # here, so that projects open before torch has loaded

        if is_channels_last(shape):
            return self.inputs(pixels, (shape[2], *shape[:2])).permute(0, 2, 3, 1)
        batch = pixels.to(torch.float32, copy=True)
        if len(shape) == 3 and batch.shape[2:] != shape[1:]:
            batch = torch.nn.functional.interpolate(batch, shape[1:], mode="bilinear", antialias=True)
        if len(self.mean) == 1:
            batch = batch.sub_(255 * self.mean[0]).div_(255 * self.std[0])
        else:
            mean, std = (batch.new_tensor(values).view(-1, 1, 1) for values in (self.mean, self.std))
            batch = (batch - 255 * mean) / (255 * std)
        if self.bgr:
            batch = batch.flip(1)
        if len(shape) != 3:
            return batch.reshape(len(batch), *shape)
        if batch.shape[1] != shape[0]:
            batch = batch.mean(dim=1, keepdim=True).expand(-1, shape[0], -1, -1)
        return batch.contiguous(memory_format=torch.channels_last)


def is_channels_last(shape: tuple[int, ...]) -> bool:
    """Whether an input is height × width × channels, as in a model from TensorFlow."""
    return len(shape) == 3 and shape[0] not in (1, 3) and shape[2] in (1, 3)
