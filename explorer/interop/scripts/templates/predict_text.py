"""Writes on from a prompt, a character at a time.

python predict.py ["A PROMPT"] [--length N] [--temperature T] [--top-k K] [--top-p P] [--seed N]
"""

import argparse

import torch

from explorer.data.text.characters import decode
from explorer.interop.scripts.templates.answering import trained_network
from explorer.interop.scripts.templates.characters import numbers_of
from explorer.interop.scripts.templates.given import CONTEXT, VOCABULARY
from explorer.runtime.sampling import Sampling
from explorer.tasks.language.task import opening


def generate(prompt: str, sampling: Sampling) -> None:
    network, generator, read = trained_network(), sampling.generator(), numbers_of(prompt)
    print(decode(read, VOCABULARY), end="")
    read = (read[-CONTEXT:] if CONTEXT else read) or opening(VOCABULARY)
    for _ in range(sampling.length):
        scores = network(torch.tensor([read]))  # 1 x steps x vocabulary
        read.append(sampling.pick(scores[0, -1].numpy(), generator))
        print(VOCABULARY[read[-1]], end="", flush=True)
        if CONTEXT and len(read) > CONTEXT:
            read = read[CONTEXT // 2 + 1 :] or read[-1:]  # a full context is cut to its later half
    print()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prompt", nargs="?", default="")
    for option, kind in {
        "--length": int,
        "--temperature": float,
        "--top-k": int,
        "--top-p": float,
        "--seed": int,
    }.items():
        parser.add_argument(option, type=kind, default=argparse.SUPPRESS)
    options = vars(parser.parse_args())
    generate(options.pop("prompt"), Sampling(**options))
