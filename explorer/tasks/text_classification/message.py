"""What a text classifier reads of a message."""

from explorer.data.text.characters import as_sentence
from explorer.project.project import Project
from explorer.project.text.generation import readable


def readable_message(project: Project, message: str) -> tuple[str, str]:
    """The part that fits the network's input, and what there is to say about the rest."""
    text, remark = readable(project, as_sentence(message, project.data.vocabulary))
    if len(text) > (length := project.plan.input_shape[0]):
        return text[:length], f"{remark} It reads the first {length} characters.".strip()
    return text, remark
