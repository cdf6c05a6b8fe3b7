"""What the prediction scripts share."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator, Sequence

from model import Network  # type: ignore[import-not-found]
from safetensors.torch import load_file
from torch import Tensor, nn

from explorer.core.errors import UserError
from explorer.core.wording import number_text, share_text
from explorer.interop.scripts.config import HEADS, HERE

Answer = tuple[dict[str, object], str]
"""As JSON, and in words."""


def trained_network() -> nn.Module:
    """The exported network with its weights, ready to predict."""
    network: nn.Module = Network()
    network.load_state_dict(load_file(HERE / "model.safetensors"))
    return network.requires_grad_(False).eval()


def answer(name: str, logits: Sequence[Tensor]) -> Answer:
    """The answer for one sample, from each output's logits."""
    record: dict[str, object] = {"input": name}
    words, others = [], {}
    for head, row in zip(HEADS, logits, strict=False):
        column, row = head.column, row.reshape(1, -1)
        if column.categories:
            probabilities = dict(zip(column.categories, head.probabilities(row)[0].tolist(), strict=True))
            text = max(probabilities, key=probabilities.__getitem__)
            found: dict[str, object] = {"label": text, "probabilities": probabilities}
            words.append(f"{text} ({share_text(probabilities[text])})")
        else:
            found = {"value": (value := head.predictions(row).item())}
            words.append(text := number_text(value, column.std))
        if head is HEADS[0]:
            record |= found
        else:
            others[column.name] = text
    return record | ({"others": others} if others else {}), f"{name}: {'; '.join(words)}"


def main(answers_to: Callable[[nn.Module, str], Iterator[Answer]], description: str | None) -> None:
    """Prints the answers to the inputs on the command line."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="+", metavar="INPUT")
    parser.add_argument("--json", action="store_true", help="print every probability, as JSON")
    options, network = parser.parse_args(), trained_network()
    try:
        answers = [each for name in options.inputs for each in answers_to(network, name)]
    except UserError as error:
        sys.exit(str(error))
    records, lines = [record for record, _ in answers], [line for _, line in answers]
    print(json.dumps(records, indent=2) if options.json else "\n".join(lines))
