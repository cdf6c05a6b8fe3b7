"""Multi-head attention."""

from torch import Tensor, nn
from torch.nn import functional as F


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, causal: bool = False, read_width: int | None = None) -> None:
        super().__init__()
        self.heads, self.causal = heads, causal
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(read_width or width, width)
        self.value = nn.Linear(read_width or width, width)
        self.out = nn.Linear(width, width)

    def forward(self, x: Tensor, read: Tensor | None = None) -> Tensor:
        return self.attend(x, *self.keys_and_values(x if read is None else read), self.causal)

    def keys_and_values(self, read: Tensor) -> tuple[Tensor, Tensor]:
        return self.by_head(self.key(read)), self.by_head(self.value(read))

    def attend(self, x: Tensor, keys: Tensor, values: Tensor, causal: bool) -> Tensor:
        mixed = F.scaled_dot_product_attention(self.by_head(self.query(x)), keys, values, is_causal=causal)
        result: Tensor = self.out(mixed.transpose(1, 2).flatten(2))  # steps x width again
        return result

    def by_head(self, x: Tensor) -> Tensor:
        return x.view(*x.shape[:2], self.heads, -1).transpose(1, 2)  # heads x steps x (width / heads)
