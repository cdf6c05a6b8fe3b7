"""Writing on from a prompt."""

from explorer.data.text.characters import encode, opening
from explorer.project.project import Project
from explorer.project.text.generation import Generation
from explorer.runtime.sampling import Sampling


class Continuation(Generation):
    """A prompt, and what a language model writes after it."""

    def __init__(self, project: Project, prompt: str, sampling: Sampling) -> None:
        super().__init__(project, prompt, sampling)
        vocabulary, self.prefix = project.data.vocabulary, self.prompt
        self.start = encode(self.prompt, vocabulary).tolist() or opening(vocabulary)
