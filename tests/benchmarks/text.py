"""How well the text networks learn in a given time, and how fast they write.

Usage: python -m tests.benchmarks.text FOLDER [PART...]
FOLDER holds tinyshakespeare.txt, english-french.tsv and sms-spam.tsv. The parts are named in PARTS, below.
"""

import sys
from pathlib import Path
from statistics import median
from time import perf_counter

import torch

from explorer.data.text.characters import encode
from explorer.interop.catalog import CATALOG
from explorer.project.text.generation import generation_for
from explorer.runtime.module import Network
from explorer.runtime.sampling import Sampling
from tests.benchmarks.command import learn, run_parts

PROMPT, SAMPLING = "Friends, Romans, countrymen, lend me you", Sampling(length=2000, seed=0)
"""The prompt is as long as the window that is read again."""


def cached_decoding(project):
    for _ in generation_for(project, PROMPT, SAMPLING).stream():
        pass


@torch.inference_mode()
def reading_again(project):
    network, generator = Network.trained(project.plan, project.weights), SAMPLING.generator()
    window = encode(PROMPT, project.data.vocabulary).tolist()
    for _ in range(SAMPLING.length):
        window = [*window[1:], SAMPLING.pick(network(torch.tensor([window]))[0][0, -1].numpy(), generator)]


def speed_of(write, project):
    start = perf_counter()
    write(project)
    return SAMPLING.length / (perf_counter() - start)


def generation(_):
    for name in ("char-lstm", "gpt"):
        rounds = [[speed_of(way, CATALOG[name].project) for way in (cached_decoding, reading_again)] for _ in range(5)]
        ours, theirs = map(median, zip(*rounds, strict=True))
        print(
            f"{name} writes {ours:,.0f} characters/s, and {theirs:,.0f} by reading {len(PROMPT)} again for each: "
            f"{ours / theirs:.1f} times as fast",
            flush=True,
        )


def shakespeare(folder):
    for name, seconds in (("char-lstm", 10), ("char-lstm", 60), ("gpt", 60)):
        learn(name, "--data", folder / "tinyshakespeare.txt", "--seconds", seconds)


PARTS = {
    "generation": generation,
    "shakespeare": shakespeare,
    "dates": lambda _: learn("transformer"),
    "spam": lambda folder: learn("text-classifier", "--data", folder / "sms-spam.tsv"),
    "french": lambda folder: learn("transformer", "--data", folder / "english-french.tsv", "--seconds", 600, seeds=[0]),
}

if __name__ == "__main__":
    run_parts(PARTS, sys.argv[2:], Path(sys.argv[1]))
