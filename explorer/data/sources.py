"""The datasets that have a name, and loading any dataset."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from explorer.core import paths
from explorer.core.errors import UserError
from explorer.core.files import stamp_of
from explorer.data.dataset import NO_DATA, PASTED, RECORDED, Dataset, Schema, Split, game_dataset, hold_out
from explorer.data.download import Progress, Remote, missing
from explorer.data.games.maze import Maze
from explorer.data.games.rules import GAMES, PREFIX
from explorer.data.images import cifar, idx
from explorer.data.images.framing import framing_of
from explorer.data.reading import Reading, read_file
from explorer.data.schemas import (
    GameSchema,
    ImageSchema,
    MessageSchema,
    PairSchema,
    SeriesSchema,
    TableSchema,
    TextSchema,
)
from explorer.data.tables import points
from explorer.data.text.characters import END
from explorer.data.text.dates import date_pairs
from explorer.data.text.texts import pairs_of
from explorer.layers.analysis import Shape

# Each class, and the group that it belongs to
_DIGITS = idx.with_parity(range(10))
_CLOTHES = {
    name: "footwear" if name in ("sandal", "sneaker", "ankle boot") else "bag" if name == "bag" else "clothing"
    for name in ("T-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "ankle boot")
}
_THINGS = {
    name: "vehicle" if name in ("airplane", "automobile", "ship", "truck") else "animal"
    for name in ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck")
}


@dataclass(frozen=True, eq=False)
class Source:
    """A named dataset, bundled or to be downloaded."""

    name: str
    title: str
    schema: Schema | None
    """None if it depends on the target that is picked."""
    read: Callable[["Source", Reading], Dataset]
    remotes: tuple[Remote, ...] = ()
    """Empty for a dataset that is bundled."""

    @property
    def folder(self) -> Path:
        return (paths.downloads() if self.remotes else paths.ASSETS) / "data" / self.name

    @property
    def bytes_to_fetch(self) -> int:
        return sum(remote.size for remote in missing(self.remotes, self.folder))


def _pictures(
    name: str,
    title: str,
    classes: dict[str, str],
    remotes: tuple[Remote, ...] = (),
    shape: Shape = (1, 28, 28),
    read_folder: Callable[[Path], tuple[Split, Split | None]] = idx.read_folder,
) -> Source:
    schema = ImageSchema(name, tuple(classes), shape, tuple(classes.values()))

    def read(source: Source, _: Reading) -> Dataset:
        train, test = read_folder(source.folder)
        return Dataset(schema, *hold_out(train), test, framing_of(train.inputs))

    return Source(name, title, schema, read, remotes)


def _text(name: str, form: type[Schema], vocabulary: str, shape: Shape, labels: tuple[str, ...] = ()) -> Schema:
    """Spelt out, so that the gallery need not read the data. A test keeps it true."""
    return form(name, labels or tuple(vocabulary), shape, vocabulary=vocabulary)


def _read_bundled(suffix: str, form: type[Schema]) -> Callable[[Source, Reading], Dataset]:
    def read(source: Source, reading: Reading) -> Dataset:
        reading = reading._replace(form=form, schema=source.schema or reading.schema)
        return read_file(source.name, source.folder.with_suffix(suffix), reading)

    return read


def _playground(name: str, title: str) -> Source:
    return Source(name, title, points.schema_for(name), lambda *_: points.playground_dataset(name, points.Drawing()))


def _game(source: str) -> Dataset:
    from explorer.data.games.game import Game

    return game_dataset(Game(source, Maze()).schema(source), Maze())


def _idx_files(site: str, *sizes_and_checksums: tuple[int, str]) -> tuple[Remote, ...]:
    names = [f"{part}-{content}-ubyte.gz" for part in ("train", "t10k") for content in ("images-idx3", "labels-idx1")]
    return tuple(Remote(f"{site}/{name}", *facts) for name, facts in zip(names, sizes_and_checksums, strict=True))


_MNIST_FILES = _idx_files(
    "https://storage.googleapis.com/cvdf-datasets/mnist",
    (9_912_422, "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"),
    (28_881, "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"),
    (1_648_877, "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"),
    (4_542, "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"),
)
_FASHION_FILES = _idx_files(
    "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion",
    (26_421_880, "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84"),
    (29_515, "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845"),
    (4_422_102, "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073"),
    (5_148, "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"),
)
_CIFAR_FILE = Remote(
    f"https://www.cs.toronto.edu/~kriz/{cifar.ARCHIVE}",
    170_052_171,
    "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd",
)

SHAKESPEARE = _text(
    "shakespeare", TextSchema, "\n !\"&'(),-./12345:;?ABCDEFGHIJKLMNOPQRSTUVWXYZ[]_abcdefghijklmnopqrstuvwxyz{", (1,)
)
DATES = _text("dates", PairSchema, END + " ,-0123456789ADFJMNOSTWabcdefghijlmnoprstuvwxy", (41, 11))
POETS = _text("poets", MessageSchema, END + " !,.:;?abcdefghijklmnopqrstuvwxyz", (50,), ("Milton", "Shakespeare"))

_OTHER_TITLES = {
    NO_DATA: "None chosen",
    RECORDED: "My recordings",
    PASTED: "Pasted text",
    points.DRAWN_POINTS: "Points: my own",
    points.DRAWN_CURVE: "Curve: my own",
}
NO_DATA_CHOSEN = "This network comes without data. Choose some to train it on."

SOURCES = {
    source.name: source
    for source in (
        _pictures("mnist", "MNIST digits", _DIGITS),
        _pictures("fashion-mnist", "Fashion-MNIST", _CLOTHES),
        _pictures("mnist-full", "MNIST digits, full", _DIGITS, _MNIST_FILES),
        _pictures("fashion-mnist-full", "Fashion-MNIST, full", _CLOTHES, _FASHION_FILES),
        _pictures("cifar10", "CIFAR-10 photos", _THINGS, (_CIFAR_FILE,), cifar.SHAPE, cifar.read_folder),
        Source("penguins", "Palmer penguins", None, _read_bundled(".csv", TableSchema)),
        Source("co2", "Weekly CO₂ at Mauna Loa", None, _read_bundled(".csv", SeriesSchema)),
        *(_playground(name, f"Points: {name.replace('xor', 'XOR')}") for name in points.SETS),
        _playground(points.WAVE, "Curve: a wave"),
        Source("shakespeare", "Shakespeare's plays", SHAKESPEARE, _read_bundled(".txt", TextSchema)),
        Source("dates", "Dates in words", DATES, lambda *_: pairs_of("dates", date_pairs())),
        Source("poets", "Shakespeare or Milton", POETS, _read_bundled(".tsv", MessageSchema)),
        *(
            Source(name, rules.title, rules.schema(name), lambda source, _: _game(source.name))
            for name, rules in GAMES.items()
        ),
    )
}


def schema_of(name: str) -> Schema:
    """The schema of a named dataset, which is loaded if it declares none."""
    return SOURCES[name].schema or load(name).schema


def title_of(source: str) -> str:
    """What the user sees as a data source's name."""
    if source.startswith(PREFIX):
        return source.removeprefix(PREFIX)
    return SOURCES[source].title if source in SOURCES else _OTHER_TITLES.get(source) or Path(source).name


def is_path(source: str) -> bool:
    """Whether the source is a file or folder, and not a name that the application knows."""
    return source not in SOURCES and source not in _OTHER_TITLES and not source.startswith(PREFIX)


def same_classes(first: Schema, second: Schema) -> bool:
    """Two folders may number their classes alike, whatever is in them, so equal numbers prove nothing."""
    numbered = isinstance(first, ImageSchema) and bool(first.labels) and all(map(str.isdigit, first.labels))
    known = first.source == second.source or {first.source, second.source} <= SOURCES.keys() or not numbered
    return known and (first.kind, first.labels, first.targets) == (second.kind, second.labels, second.targets)


def same_inputs(first: Schema, second: Schema) -> bool:
    """Whether two schemas have the same vocabulary and columns."""
    return (first.vocabulary, first.columns) == (second.vocabulary, second.columns)


def load(source: str, reading: Reading | None = None, progress: Progress = lambda *_: None) -> Dataset:
    """A dataset by name or path. It fetches nothing."""
    reading = reading or Reading()
    if source == NO_DATA:
        raise UserError(NO_DATA_CHOSEN)
    if named := SOURCES.get(source):
        if named.bytes_to_fetch:
            raise UserError(f"{named.title} has not been downloaded yet.")
        return _load_named(named, named.folder, Reading() if named.schema else reading)  # type: ignore[arg-type]
    path = Path(source).expanduser().resolve()
    is_environment = source.startswith(PREFIX) or reading.usual is GameSchema or re.search(r"-v\d+$", source)
    if is_environment and not path.exists():
        from explorer.data.games.game import source_of

        return _game(source_of(source.removeprefix(PREFIX)))
    if not path.exists():
        alike = get_close_matches(source.lower(), SOURCES, n=1)
        hint = f" Did you mean {alike[0]}?" if alike else " 'nn-explorer list' names the datasets."
        raise UserError(f"There is no file or folder {source}.{hint if source == path.stem else ''}")
    if not (path.is_file() or path.is_dir()):
        raise UserError(f"{source} is neither an ordinary file nor a folder.")
    if path.is_file() and path.suffix.lower() != ".zip":
        return _load_file(path, reading)
    return read_file(str(path), path, reading, progress)


_latest_file: dict[tuple[Path, str, Reading], Dataset] = {}


def _load_file(path: Path, reading: Reading) -> Dataset:
    """The latest is kept, also under the reading by which a run will ask for it."""
    stamp = stamp_of(path)
    if not (dataset := _latest_file.get((path, stamp, reading))):
        _latest_file.clear()
        dataset = read_file(str(path), path, reading)
        _latest_file.update({(path, stamp, each): dataset for each in (reading, Reading.like(dataset.schema))})
    return dataset


@lru_cache(maxsize=3)
def _load_named(source: Source, folder: Path, reading: Reading) -> Dataset:
    return source.read(source, reading)
