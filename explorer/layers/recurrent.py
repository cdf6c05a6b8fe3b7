"""Layers that read a sequence step by step and carry a state along."""

from typing import ClassVar, Literal

from pydantic import Field

from explorer.core.settings import Count
from explorer.core.wording import plural
from explorer.layers.analysis import Analysis, Constructor, Formula, SequenceAxis, Shape
from explorer.layers.embedding import require_sequence
from explorer.layers.layer import Family, Layer


class Recurrent(Layer):
    """The base of the recurrent layers."""

    family = Family.SEQUENCE
    width_setting = "units"
    gates: ClassVar[int]
    """How many weighted sums each unit works out at a step."""

    units: Count = Field(default=128, description="The size of the state")
    layers: int = Field(default=1, ge=1, le=64, description="How many are stacked, each reading the one below")
    bidirectional: bool = Field(default=False, description="Also read from the end, with weights of its own")
    output: Literal["all steps", "last step"] = Field(
        default="all steps", description="The state after every step, or only after the whole sequence"
    )

    @property
    def caption(self) -> str:
        stacked = f" ×{self.layers}" if self.layers > 1 else ""
        return plural(self.units, "unit") + stacked + " ↔" * self.bidirectional

    @property
    def directions(self) -> tuple[str, ...]:
        """As torch marks the names of their weights."""
        return ("", "_reverse") if self.bidirectional else ("",)

    def analyse(self, *shapes: Shape) -> Analysis:
        require_sequence(self.title, shapes[0])
        (steps, features), units = shapes[0], self.units
        rows, width = self.gates * units, units * len(self.directions)
        read = [features, *[width] * (self.layers - 1)]
        parameters: dict[str, Shape] = {}
        for level, inputs in enumerate(read):
            sizes = {"weight_ih": (rows, inputs), "weight_hh": (rows, units), "bias_ih": (rows,), "bias_hh": (rows,)}
            parameters |= {f"{name}_l{level}{way}": sizes[name] for way in self.directions for name in sizes}
        code = Constructor(type(self).__name__, features, self.units, batch_first=True)
        code.unless_default(num_layers=(self.layers, 1), bidirectional=(self.bidirectional, False))
        macs = steps * self.gates * width * sum(inputs + self.units for inputs in read)
        shape = (steps, width) if self.output == "all steps" else (width,)
        formulas = (
            self._formula("Parameters", "(inputs + units + 2 biases)", [(each, self.units, 2) for each in read]),
            self._formula("Multiply-adds", "(inputs + units)·steps", [(each, self.units) for each in read], steps),
        )
        return Analysis(shape, code.called_as(self._call), parameters, macs=macs, formulas=formulas, windows=None)

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        if axis:
            return None
        if self.output == "last step":
            return SequenceAxis(None, "Its last step has read all the others. Set its output to all steps.")
        return SequenceAxis(axis, "It also reads from the end. Turn Bidirectional off." * self.bidirectional)

    @property
    def _call(self) -> str:
        if self.output == "all steps":
            return "{layer}({0})[0]"
        if not self.bidirectional:
            return "{layer}({0})[0][:, -1]"
        states = "{layer}({0})[1]" + "[0]" * isinstance(self, LSTM)
        return f"{states}[-2:].transpose(0, 1).flatten(1)"

    def _formula(self, subject: str, formula: str, levels: list[tuple[int, ...]], *steps: int) -> Formula:
        factors = [*[2] * self.bidirectional, self.gates, self.units]
        terms = " + ".join(" + ".join(map(str, level)) for level in levels)
        total = len(self.directions) * self.gates * self.units * sum(map(sum, levels)) * max([1, *steps])
        numbers = "·".join(map(str, [*factors, f"({terms})", *steps]))
        formula = "directions·" * self.bidirectional + f"gates·units·{formula}" + ", over the stack" * (self.layers > 1)
        return Formula(subject, formula, f"{numbers} = {total:,}")


class RNN(Recurrent):
    """The plain recurrent layer: each step's state is a tanh of its input and the state before. Gradients fade
    with every step back, so it soon forgets."""

    id, title, stem, gates = "rnn", "RNN", "rnn", 1


class LSTM(Recurrent):
    """Long short-term memory. Gates decide what a separate cell forgets, takes in and shows, so it can keep
    something for many steps."""

    id, title, stem, gates = "lstm", "LSTM", "lstm", 4


class GRU(Recurrent):
    """The gated recurrent unit: a lighter LSTM, in which one gate blends the old state with a new one."""

    id, title, stem, gates = "gru", "GRU", "gru", 3
