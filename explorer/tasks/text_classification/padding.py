"""Messages of any length as rows of one length."""

import torch
from torch import Tensor


def right_aligned(rows: Tensor, length: int) -> Tensor:
    """The rows cut to that length and padded in front, so that a recurrent layer ends on the message."""
    rows = torch.nn.functional.pad(rows[:, :length].long(), (0, max(0, length - rows.size(1))))
    places = torch.arange(length, device=rows.device) + (rows > 0).sum(dim=1, keepdim=True)
    return rows.gather(1, places % length)
