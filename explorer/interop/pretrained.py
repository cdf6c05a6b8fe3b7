"""Published ImageNet weights: where they are, how their names map onto our graphs, and what input they want."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from explorer.core import paths
from explorer.data.dataset import NO_DATA, Schema
from explorer.data.download import Remote, missing
from explorer.data.images.preprocessing import IMAGENET_MEAN, IMAGENET_STD, Preprocessing
from explorer.data.schemas import ImageSchema
from explorer.interop.state_dict import KeyMap


@cache
def imagenet(side: int = 224) -> Schema:
    """ImageNet's schema, with its labels. The pictures themselves cannot be shared."""
    labels = (paths.ASSETS / "imagenet-labels.txt").read_text(encoding="utf-8").splitlines()
    return ImageSchema(NO_DATA, tuple(labels), (3, side, side))


@dataclass(frozen=True)
class Pretrained:
    """A file of published weights, with their names and preprocessing."""

    name: str
    remote: Remote
    keys: KeyMap
    preprocessing: Preprocessing

    @property
    def path(self) -> Path:
        return paths.downloads() / "weights" / self.name / self.remote.name

    @property
    def bytes_to_fetch(self) -> int:
        return sum(remote.size for remote in missing([self.remote], self.path.parent))


def _photo(side: int = 224, centred: bool = False, crop: float = 0.875, bicubic: bool = False) -> Preprocessing:
    mean, std = ((0.5,) * 3,) * 2 if centred else (IMAGENET_MEAN, IMAGENET_STD)
    return Preprocessing("photo", (3, side, side), mean, std, crop, bicubic)


_USUAL = _photo()


def _timm(name: str, size: int, sha256: str, keys: KeyMap, preprocessing: Preprocessing = _USUAL) -> Pretrained:
    url = f"https://huggingface.co/timm/{name}/resolve/main/model.safetensors"
    return Pretrained(name, Remote(url, size, sha256), keys, preprocessing)


def _torchvision(stem: str, size: int, keys: KeyMap, preprocessing: Preprocessing = _USUAL) -> Pretrained:
    """The file's name ends with the start of its checksum."""
    remote = Remote(f"https://download.pytorch.org/models/{stem}.pth", size, stem.rpartition("-")[2])
    return Pretrained(stem, remote, keys, preprocessing)


_SEQUENTIAL = KeyMap("features pre_logits classifier head fc")
_RESNET = KeyMap("conv1 bn1 conv2 bn2 conv3 bn3 downsample layer fc")
_SQUEEZENET = KeyMap("features classifier squeeze expand")
_GOOGLENET = KeyMap("conv bn inception branch fc aux")
_INCEPTION_V3 = KeyMap(
    "Conv2d Mixed fc conv bn branch1x1 branch5x5 branch3x3_ branch3x3dbl branch3x3 branch7x7_ branch7x7dbl "
    "branch7x7x3 branch_pool",
    unused=("AuxLogits",),
)
_XCEPTION = KeyMap("conv1 bn1 conv2 bn2 block conv3 bn3 conv4 bn4 fc pointwise rep skip")
_MOBILENET_V1 = KeyMap("conv_stem conv_dw bn1 conv_pw bn2 blocks classifier")
_MOBILENET_V2 = KeyMap("conv_stem bn1 blocks conv_head bn2 bn3 classifier conv_pw conv_dw")
_TORCHVISION_MOBILENET = KeyMap("features classifier conv")

PRETRAINED = {
    "alexnet": _torchvision("alexnet-owt-7be5be79", 244_409_000, _SEQUENTIAL),
    "vgg16": _timm(
        "vgg16.tv_in1k", 553_432_986, "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8", _SEQUENTIAL
    ),
    "vgg19": _torchvision("vgg19-dcbb9e9d", 574_673_000, _SEQUENTIAL),
    "googlenet": _torchvision(
        "googlenet-1378be20", 52_147_000, _GOOGLENET._replace(unused=("aux",)), _photo(centred=True)
    ),
    "googlenet-aux": _torchvision("googlenet-1378be20", 52_147_000, _GOOGLENET, _photo(centred=True)),
    "inception-v3": _timm(
        "inception_v3.tv_in1k",
        95_533_832,
        "9c452c63a67fd03a38a78c401ba12d4be0e926df63c93403de3a29f6df20fefb",
        _INCEPTION_V3,
        _photo(299, centred=True, bicubic=True),
    ),
    "xception": Pretrained(
        "legacy_xception.tf_in1k",
        Remote(
            "https://github.com/rwightman/pytorch-image-models/releases/download/v0.1-cadene/xception-43020ad28.pth",
            91_700_000,
            "43020ad28",
        ),
        _XCEPTION,
        _photo(299, centred=True, crop=0.8975, bicubic=True),
    ),
    "resnet18": _timm(
        "resnet18.tv_in1k", 46_807_446, "694f673df6520a3158624e8a89af086f59923ee4cd7436fe5bc3bc71d295ad81", _RESNET
    ),
    "resnet34": _timm(
        "resnet34.tv_in1k", 87_278_522, "0bb82595a564991a9d424708b33f5d843f5aaed7f6c0886ff10849ff97022235", _RESNET
    ),
    "resnet50": _timm(
        "resnet50.a1_in1k",
        102_469_840,
        "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
        _RESNET,
        _photo(crop=0.95, bicubic=True),
    ),
    "resnet101": _torchvision("resnet101-63fe2227", 178_794_000, _RESNET),
    "resnet152": _torchvision("resnet152-394f9c45", 241_628_000, _RESNET),
    "squeezenet1.0": _torchvision("squeezenet1_0-b66bff10", 5_010_000, _SQUEEZENET),
    "squeezenet1.1": _torchvision("squeezenet1_1-b8a52dc0", 4_959_000, _SQUEEZENET),
    "mobilenet-v1": _timm(
        "mobilenetv1_100.ra4_e3600_r224_in1k", 17_000_000, "", _MOBILENET_V1, _photo(centred=True, bicubic=True)
    ),
    "mobilenet-v2": _timm(
        "mobilenetv2_100.ra_in1k",
        14_184_144,
        "55ea4fb3a96010b933710ebf44fc965b070d5cd054d3f35e44f2d1320b4a714e",
        _MOBILENET_V2,
        _photo(bicubic=True),
    ),
}


def key_maps(preset: str) -> tuple[KeyMap, ...]:
    """The ways in which torchvision and timm name the layers of a catalog network."""
    if preset not in PRETRAINED:
        return ()
    keys = PRETRAINED[preset].keys
    return (keys, _TORCHVISION_MOBILENET) if preset == "mobilenet-v2" else (keys,)
