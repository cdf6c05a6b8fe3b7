"""Loading a project's data, or new data for it."""

from explorer.core.errors import UserError
from explorer.core.jobs import Job
from explorer.data import download, sources
from explorer.data.dataset import PASTED, RECORDED, Dataset, Schema, game_dataset
from explorer.data.games.maze import MAZE
from explorer.data.images import photos, recordings
from explorer.data.reading import Reading
from explorer.data.schemas import ImageSchema
from explorer.data.tables import points
from explorer.data.text.texts import running_text
from explorer.project.project import Project


class FetchData(Job[Dataset]):
    """Loads a dataset, and downloads it first if need be."""

    def __init__(self, source: str, project: Project, reading: Reading | None = None) -> None:
        super().__init__(sources.title_of(source))
        self._source, self._project, self._reading = source, project, reading

    def work(self) -> Dataset:
        if named := sources.SOURCES.get(self._source):
            download.fetch(named.remotes, named.folder, self.report)
        self.report(None, "reading")
        return load_data(self._source, self._project, self.report, self._reading)


def load_data(
    source: str, project: Project, progress: download.Progress = lambda *_: None, reading: Reading | None = None
) -> Dataset:
    """The dataset that `source` names.

    It fetches nothing. Recordings and photos are decoded at the size that the network takes.
    """
    if source == PASTED:
        return running_text(PASTED, project.pasted)
    if source in (points.DRAWN_POINTS, points.DRAWN_CURVE):
        return points.playground_dataset(source, project.drawing)
    if source == MAZE:
        return game_dataset(sources.schema_of(MAZE), project.drawing.maze)
    shape, is_chosen = project.plan.input_shape, source == project.data.source
    side = shape[-1] if len(shape) == 3 else project.data.shape[-1]
    if source == RECORDED:
        return recordings.as_dataset(project.recordings, min(recordings.SIDE, side), progress)
    reading = reading or (Reading.like(project.data) if is_chosen else usual_reading(project))
    if (is_chosen or project.pretrained) and isinstance(project.data, ImageSchema):
        reading = reading._replace(side=min(photos.LARGEST_SIDE, max(photos.USUAL_SIDE, side)))
    return sources.load(source, reading, progress)


def load_as_chosen(data: Schema, project: Project, progress: download.Progress) -> Dataset:
    """The dataset that the schema describes. Raises UserError if it has changed since it was chosen."""
    dataset = load_data(data.source, project, progress)
    if dataset.schema != data:
        raise UserError(f"{sources.title_of(data.source)} has changed since it was chosen. Choose it again.")
    return dataset


def usual_reading(project: Project) -> Reading:
    """The reading of new data that suits the network and its task."""
    heads = max(1, sum(not step.output.auxiliary for step in project.plan.outputs))
    return Reading(usual=type(project.data), heads=heads, needs_labels=project.task.needs_labels)
