"""Having a text network generate from a prompt, a token at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from explorer.core.errors import UserError
from explorer.core.jobs import Job
from explorer.data.text.characters import END, known_part
from explorer.project.project import Project
from explorer.runtime.sampling import Sampling, softmax
from explorer.training.checks import require_fed


class Token(NamedTuple):
    """One piece of a generated text."""

    text: str
    confidence: float
    """The probability that the network gave it, before any temperature."""


def readable(project: Project, text: str) -> tuple[str, str]:
    """What the network can read of a text, and what there is to say about the rest. Raises if it cannot predict."""
    project.require_usable()
    require_fed(project.plan, project.data, project.hparams)
    return known_part(text, project.data.vocabulary)


class Generation(Job[list[Token]]):
    """A text being generated. `tokens` grows while it works, and keeps what was written if it is stopped."""

    start: Sequence[int]
    """The tokens that decoding starts from."""
    source: Sequence[int] = ()
    """Those that an encoder reads, if there is one."""
    prefix = ""
    """What comes before the tokens in the finished text."""

    def __init__(self, project: Project, prompt: str, sampling: Sampling) -> None:
        super().__init__("Writing")
        self.prompt, self.remark = readable(project, prompt)
        self.project, self.sampling = project, sampling
        self.tokens: list[Token] = []

    def work(self) -> list[Token]:
        for token in self.stream():
            self.tokens.append(token)
            self.report(len(self.tokens) / self.sampling.length, f"{len(self.tokens):,} characters")
        return self.tokens

    def stream(self) -> Iterator[Token]:
        """Each token as it is decoded."""
        import torch

        from explorer.runtime.decoding import Decoder, generate
        from explorer.runtime.module import Network, logit_keys

        plan, vocabulary = self.project.plan, self.project.data.vocabulary
        with torch.inference_mode():
            network = Network.trained(plan, self.project.weights, logit_keys(plan))
            decoder = Decoder(plan, network, torch.tensor([self.source]) if self.source else None)
            for number, logits in generate(decoder, self.start, self.sampling):
                if vocabulary[number] == END:
                    return
                yield Token(vocabulary[number], float(softmax(logits)[number]))


def generation_for(project: Project, prompt: str, sampling: Sampling) -> Generation:
    """The generation that the project's task makes of a prompt. Raises if it makes none."""
    if not project.task.generation:
        raise UserError(f"This network is for {project.data.kind}, so it cannot write. Try char-lstm or gpt.")
    made: Generation = project.task.generation.get()(project, prompt, sampling)
    return made
