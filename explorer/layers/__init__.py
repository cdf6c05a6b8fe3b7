"""One declaration per layer. Palette, inspector, validation and the running module all come from it."""

# Declaring a layer registers it. Within a family, the palette has the order of these imports.
from explorer.layers import activation, convolution, dense, ends, foreign, merge, normalisation  # noqa: F401, I001
from explorer.layers import pooling, recurrent, attention, tensors  # noqa: F401
from explorer.layers.layer import LAYERS, Family

_OFFERED = [family for family in Family if family not in (Family.BLOCK, Family.FOREIGN)]
PALETTE = [kind for family in _OFFERED for kind in LAYERS.values() if kind.family is family]
