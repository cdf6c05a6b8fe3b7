"""Learning to reconstruct pictures or table rows."""

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from explorer.runtime.module import detached
from explorer.tasks.autoencoder import AutoencoderSettings
from explorer.tasks.autoencoder.predictor import as_pixels
from explorer.training.evaluation import Evaluation, Panel, Preview
from explorer.training.task import Batch, Check, EpochTask, Metrics, SplitName

_PICTURES_SHOWN, _VALUES_SHOWN = 16, 600


class Reconstruct(EpochTask):
    """Reconstruction: the target is the input.

    With noise, the network gets a noisy copy, in validation and the test too.
    """

    hparams: AutoencoderSettings

    def prepared(self, samples: Tensor, training: bool = False) -> Tensor:
        return self.preprocessing.inputs(samples, self.input_shape) if self.preprocessing else samples

    def batch(self, seen: int, size: int) -> Batch:
        (clean,) = super().batch(seen, size).inputs
        return Batch((self._noisy(clean),), clean)

    def loss(self, outputs: list[Tensor], batch: Batch) -> tuple[Tensor, Metrics]:
        loss = mse_loss(outputs[0], batch.targets)
        return loss, {"loss": loss.detach(), "mse": loss.detach()}

    def evaluate(self, split: SplitName, check: Check) -> Evaluation:
        samples, _ = self.resident(self.dataset.test) if split == "test" and self.dataset.test else self.validation
        generator, total = self._fixed_noise(), 0.0
        for some in torch.split(samples, self.evaluation_batch):
            check()
            clean, _, reconstructed = self._reconstruct(some, generator)
            total += mse_loss(reconstructed, clean).item() * len(some)
        mse = total / len(samples)
        return Evaluation({"loss": mse, "mse": mse}, -mse, split=split)

    def preview(self) -> Preview:
        count = _PICTURES_SHOWN if self.preprocessing else _VALUES_SHOWN // self.input_shape[0] + 1
        clean, noisy, reconstructed = self._reconstruct(self.validation[0][:count], self._fixed_noise())
        if not self.preprocessing:
            return Preview(pairs=detached(torch.stack([clean.flatten(), reconstructed.flatten()], dim=1)))
        shown = {"Inputs": noisy, "Reconstructions": reconstructed}
        return Preview(panels=tuple(Panel(title, as_pixels(each, self.preprocessing)) for title, each in shown.items()))

    def _reconstruct(self, samples: Tensor, generator: torch.Generator) -> tuple[Tensor, Tensor, Tensor]:
        """The clean samples, what the network gets, and what it gives."""
        noisy = self._noisy(clean := self.prepared(samples.to(self.device)), generator)
        with self.network.inferring():
            return clean, noisy, self.network(noisy)[0]

    def _noisy(self, clean: Tensor, generator: torch.Generator | None = None) -> Tensor:
        if not self.hparams.noise:
            return clean
        return clean + self.hparams.noise * torch.randn(clean.shape, generator=generator, device=self.device)

    def _fixed_noise(self) -> torch.Generator:
        """The same at every evaluation, so that scores compare and training's own draws are left alone."""
        return torch.Generator(self.device).manual_seed(0)
