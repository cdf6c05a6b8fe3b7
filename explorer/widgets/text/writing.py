"""Having a text network write on from a prompt, or translate it."""

from collections.abc import Iterator
from typing import NamedTuple

from explorer.core.errors import UserError
from explorer.core.jobs import Job
from explorer.data.dataset import Kind
from explorer.data.text.characters import END, as_sentence, encode, known_part
from explorer.project.project import Project
from explorer.runtime.sampling import Sampling, softmax
from explorer.training.checks import require_fed


class Letter(NamedTuple):
    character: str
    confidence: float
    """The probability that the network gave it, before any temperature."""


def readable(project: Project, text: str) -> tuple[str, str]:
    """What the network can read of a text, and what there is to say about the rest. Raises if it cannot answer."""
    project.require_usable()
    require_fed(project.plan, project.data, project.hparams)
    data, plan = project.data, project.plan
    if data.kind is not Kind.TEXT:
        text = as_sentence(text, data.vocabulary)
    text, remark = known_part(text, data.vocabulary)
    read = [step.signal.shape[0] for step in plan.inputs if step.signal and step is not plan.written]
    if data.kind is Kind.PAIRS and len(text) >= read[0]:
        raise UserError(
            f"That has {len(text)} characters, and this network has learnt sentences of up to {read[0] - 1}."
        )
    if data.kind is Kind.MESSAGES and len(text) > plan.input_shape[0]:
        return text[: plan.input_shape[0]], f"{remark} It reads the first {plan.input_shape[0]} characters.".strip()
    return text, remark


class Write(Job[list[Letter]]):
    """`letters` grows while it works, and keeps what was written if it is stopped."""

    def __init__(self, project: Project, prompt: str, sampling: Sampling) -> None:
        super().__init__("Writing")
        if project.data.kind not in (Kind.TEXT, Kind.PAIRS):
            raise UserError(f"This network is for {project.data.kind}, so it cannot write. Try char-lstm or gpt.")
        self.prompt, self.remark = readable(project, prompt)
        self.project, self._sampling = project, sampling
        self.letters: list[Letter] = []
        if project.data.kind is Kind.PAIRS and not self.prompt:
            raise UserError(f"{self.remark} Give it a sentence to translate.".strip())

    def work(self) -> list[Letter]:
        for letter in self.stream():
            self.letters.append(letter)
            self.report(len(self.letters) / self._sampling.length, f"{len(self.letters):,} characters")
        return self.letters

    def stream(self) -> Iterator[Letter]:
        import torch

        from explorer.runtime.decoding import Decoder, generate
        from explorer.runtime.module import Network, score_keys
        from explorer.tasks.language.task import opening

        plan, vocabulary, sampling = self.project.plan, self.project.data.vocabulary, self._sampling
        source, start = None, encode(self.prompt, vocabulary).tolist() or opening(vocabulary)
        if self.project.data.kind is Kind.PAIRS:
            assert plan.written and plan.written.signal
            source, start = torch.tensor([[*start, 0]]), [0]
            sampling = self._sampling = Sampling(temperature=0, length=plan.written.signal.shape[0] - 1)
        with torch.inference_mode():
            decoder = Decoder(plan, Network.trained(plan, self.project.weights, score_keys(plan)), source)
            for number, scores in generate(decoder, start, sampling):
                if vocabulary[number] == END:
                    return
                yield Letter(vocabulary[number], float(softmax(scores)[number]))
