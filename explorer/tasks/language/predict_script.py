"""Writes on from a prompt, a character at a time.

python predict.py ["A PROMPT"] [--length N] [--temperature T] [--top-k K] [--top-p P] [--seed N]
"""

import argparse

import torch

from explorer.core.errors import UserError
from explorer.data.text.characters import decode, opening
from explorer.interop.scripts.characters import VOCABULARY, numbers_of
from explorer.interop.scripts.config import CONFIG
from explorer.interop.scripts.predicting import trained_network
from explorer.runtime.sampling import Sampling

CONTEXT = CONFIG["context"]
"""How many characters the network can read at once, or None if there is no limit."""


def generate(prompt: str, sampling: Sampling) -> None:
    """Prints the prompt and what the network writes after it, a character at a time."""
    network, generator, read = trained_network(), sampling.generator(), numbers_of(prompt)
    print(decode(read, VOCABULARY), end="")
    read = (read[-CONTEXT:] if CONTEXT else read) or opening(VOCABULARY)
    for _ in range(sampling.length):
        logits = network(torch.tensor([read]))  # 1 x steps x vocabulary
        read.append(sampling.pick(logits[0, -1].numpy(), generator))
        print(VOCABULARY[read[-1]], end="", flush=True)
        if CONTEXT and len(read) > CONTEXT:
            read = read[CONTEXT // 2 + 1 :] or read[-1:]  # a full context is cut to its later half
    print()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prompt", nargs="?", default="")
    for name in Sampling.names():
        option, field = "--" + name.replace("_", "-"), Sampling.model_fields[name]
        parser.add_argument(option, default=field.default, help=field.description)
    options = vars(parser.parse_args())
    try:
        generate(options.pop("prompt"), Sampling().changed(**options))
    except UserError as error:
        parser.error(str(error))
