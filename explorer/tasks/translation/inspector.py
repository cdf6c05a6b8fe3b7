"""Looking inside a translator."""

from explorer.data.text.characters import END
from explorer.project.text.inspection import Probe
from explorer.project.text.inspector import TextInspector


class TranslationInspector(TextInspector):
    """A translator whose decoder reads the start mark and the whole translation."""

    def window(self, probe: Probe) -> tuple[int, str]:
        return -1, END + probe.text
