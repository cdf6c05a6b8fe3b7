"""Writes the names of ImageNet's thousand classes, as torchvision lists them."""

from torchvision.models import ResNet18_Weights

from explorer.core.paths import ASSETS

names = ResNet18_Weights.IMAGENET1K_V1.meta["categories"]
(ASSETS / "imagenet-labels.txt").write_text("\n".join(names) + "\n", encoding="utf-8")
