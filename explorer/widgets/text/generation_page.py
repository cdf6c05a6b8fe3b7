"""The Play page of a network that generates text."""

from PySide6.QtCore import QTimer

from explorer.data.text.characters import shown
from explorer.project.project import Project
from explorer.project.text.generation import Generation, generation_for
from explorer.project.text.inspection import Inspection
from explorer.runtime.sampling import Sampling
from explorer.widgets.text.page import TextPage

_STREAM_MS = 40
_QUOTED = 24
"""How many characters the heading of the bars quotes."""


class GenerationPage(TextPage):
    """A page that shows the tokens as they are decoded, and the probabilities of the next one."""

    writes = True
    generation: Generation | None = None

    def setup(self) -> None:
        self.sampling, self._stream = Sampling(), QTimer(self, interval=_STREAM_MS)
        self._stream.timeout.connect(self._show_tokens)

    def _submit(self, project: Project, prompt: str) -> None:
        self.generation = job = generation_for(project, prompt, self.sampling)
        self.writing.submit(job, lambda _: self._written(""), self._written)
        self._begin(project, "")
        self._show_inspection(None)
        self.input.show_state(busy=True, remark=job.remark)
        self._stream.start()

    def _show_tokens(self) -> None:
        if job := self.generation:
            self.text.display(job.prefix + "".join(token.text for token in job.tokens[:]))

    def _written(self, trouble: str) -> None:
        self._stream.stop()
        self._show_tokens()
        self.input.show_state(busy=False, remark=trouble or (self.generation.remark if self.generation else ""))
        self._refresh()
        self.look_at(len(self.text.text))

    def _forget(self) -> None:
        self.generation = None
        super()._forget()

    def _show_prediction(self, inspection: Inspection | None) -> None:
        if not inspection:
            self.bars.display([], [])
            self.question.setText("The next character")
            return
        self.bars.display(list(map(shown, inspection.labels)), inspection.probabilities)
        read = self.text.text[: self._place]
        quoted = "…" * (len(read) > _QUOTED) + "".join(each if each == " " else shown(each) for each in read[-_QUOTED:])
        self.question.setText(f"What it expects after “{quoted}”" if read else "What it expects first")

    def _doubt_at(self, place: int) -> float:
        if (job := self.generation) and 0 <= (index := place - len(job.prefix)) < len(job.tokens):
            return -0.7 * (1 - job.tokens[index].confidence) ** 2
        return 0
