"""Translating one sentence."""

from explorer.core.errors import UserError
from explorer.data.text.characters import as_sentence, encode
from explorer.project.project import Project
from explorer.project.text.generation import Generation
from explorer.runtime.sampling import Sampling


class Translation(Generation):
    """A sentence's translation. Its decoding is greedy, whatever the sampling."""

    def __init__(self, project: Project, prompt: str, sampling: Sampling) -> None:
        super().__init__(project, as_sentence(prompt, project.data.vocabulary), sampling)
        inputs = sorted(project.plan.inputs, key=lambda step: step is project.plan.written)
        reads, writes = (step.signal.shape[0] - 1 for step in inputs if step.signal)
        if (length := len(self.prompt)) > reads:
            raise UserError(f"That has {length} characters, and this network has learnt sentences of up to {reads}.")
        if not length:
            raise UserError(f"{self.remark} Give it a sentence to translate.".strip())
        self.sampling = Sampling(temperature=0, length=writes)
        self.start, self.source = [0], [*encode(self.prompt, project.data.vocabulary).tolist(), 0]
