"""Small random changes, so that a few pictures teach more than one pose in one light."""

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample


def augmented(pixels: Tensor, mirrored: bool = False, generator: torch.Generator | None = None) -> Tensor:
    """The batch turned, zoomed, shifted and relit.

    Mirroring is a choice, since left and right may be what is taught.
    """

    def around(centre: float, spread: float, *shape: int) -> Tensor:
        return centre + spread * (2 * torch.rand(len(pixels), *shape, device=pixels.device, generator=generator) - 1)

    angle, zoom, side = around(0, 0.25), around(0.95, 0.15), around(0, 1).sign() if mirrored else 1
    cos, sin = zoom * angle.cos(), zoom * angle.sin()
    moves = torch.stack([side * cos, -sin, around(0, 0.15), side * sin, cos, around(0, 0.15)], dim=1).view(-1, 2, 3)
    grid = affine_grid(moves, list(pixels.shape), align_corners=False)
    moved = grid_sample(pixels.float(), grid, padding_mode="border", align_corners=False)
    gain = around(1, 0.25, 1, 1, 1) * around(1, 0.06, pixels.shape[1], 1, 1)
    return (moved * gain + around(0, 15, 1, 1, 1)).clamp_(0, 255)
