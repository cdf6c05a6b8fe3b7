"""Looking inside a language model."""

from explorer.data.text.characters import opening
from explorer.project.text.inspection import Probe
from explorer.project.text.inspector import TextInspector
from explorer.runtime.decoding import context_of

_REACH = 1000
"""A network without a context length reads up to this many characters past the place, and twice as many before."""


class LanguageInspector(TextInspector):
    """A language model that reads the text around a probe's place."""

    def window(self, probe: Probe) -> tuple[int, str]:
        text, place = probe.text, probe.place
        if not place:
            return -1, self._data.vocabulary[opening(self._data.vocabulary)[0]]
        if context := context_of(self._plan):
            return (start := max(0, place - context)), text[start : start + context]
        return (start := max(0, place - 2 * _REACH)), text[start : place + _REACH]
