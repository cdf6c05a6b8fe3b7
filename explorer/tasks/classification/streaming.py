"""Running a network on one frame after another."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from time import perf_counter

import torch
from torch import Tensor

from explorer.core.errors import UserError
from explorer.graph.plan import Plan
from explorer.graph.weights import Weights
from explorer.runtime.module import Network

Forward = Callable[[Tensor], list[Tensor]]

PATIENCE_SECONDS = 0.3
_MOST_PARAMETERS = 30_000_000
"""Larger networks would take seconds to hand over, and gain the least."""


class Stream:
    """A network that is run frame after frame.

    Torch starts at once. ONNX Runtime is quicker but takes a moment to set up, so it takes over if the frames go on.
    """

    def __init__(self, plan: Plan, weights: Weights, wanted: Sequence[str]) -> None:
        self._plan, self._weights, self._wanted = plan, weights, wanted
        self.network = Network.trained(plan, weights, wanted).place(torch.device("cpu"))
        self.runtime: Forward | None = None
        self._patience = PATIENCE_SECONDS if plan.parameters < _MOST_PARAMETERS else float("inf")

    def __call__(self, frame: Tensor) -> list[Tensor]:
        if self._patience < 0:
            self._patience = float("inf")
            with suppress(UserError):  # a setting that ONNX cannot express
                self.runtime = _runtime(self._plan, self._weights, self._wanted)
        start = perf_counter()
        values: list[Tensor] = (self.runtime or self.network)(frame)
        self._patience -= perf_counter() - start
        return values


def _runtime(plan: Plan, weights: Weights, wanted: Sequence[str]) -> Forward:
    import onnxruntime

    from explorer.interop.onnx.writer import model_of

    distinct, options = list(dict.fromkeys(wanted)), onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = torch.get_num_threads(), 3
    # Or its threads would spin between frames, on the core that the window needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    model = model_of(plan, weights, distinct)
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    entry = model.graph.input[0].name

    def forward(frame: Tensor) -> list[Tensor]:
        values = dict(zip(distinct, session.run(None, {entry: frame.contiguous().numpy()}), strict=True))
        return [torch.from_numpy(values[key]) for key in wanted]

    return forward
