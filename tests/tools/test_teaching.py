from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from explorer.core.errors import UserError
from explorer.data.images import recordings
from explorer.data.images.recordings import Recordings, decode, encode
from explorer.interop.catalog import CATALOG
from explorer.interop.checkpoints import FetchWeights
from explorer.interop.pretrained import PRETRAINED
from explorer.project.starting import with_pretrained
from explorer.tasks.classification.predictor import PicturePredictor
from explorer.tools.teaching.edits import with_class_renamed
from explorer.tools.teaching.teaching import Features, FetchBase, ReadFolders, Teach
from tests.scenes import scene, write_scenes


def taught(base, folder):
    project = replace(base, recordings=ReadFolders(folder).work()[0])
    return Teach(project, Features()).work().into(project)


def test_rps_ships_trained_within_8_mb():
    entry = CATALOG["rps"]
    assert entry.weights_path.stat().st_size <= 8_000_000
    assert PicturePredictor(entry.project)(scene("none")).label == "none"


def test_a_new_head_is_written_into_the_graph_and_the_trunk_is_untouched(tmp_path):
    base = CATALOG["rps"].project
    project = taught(base, write_scenes(tmp_path, ("rock", "paper", "scissors")))
    assert [PicturePredictor(project)(scene(thing, seed=99)).label for thing in project.data.labels] == [
        *project.data.labels
    ]
    assert sum(project.weights[key] is not base.weights[key] for key in base.weights) == 1
    assert project.trained.origin == "Taught with 30 samples, 100% right on the validation set"
    renamed = with_class_renamed(project, "rock", "fist")
    assert PicturePredictor(renamed)(scene("rock")).label == "fist"


def test_a_convolutional_head_is_replaced_by_pooling_and_dense(published_squeezenet, tmp_path):
    base = CATALOG["squeezenet1.1"].project
    project = taught(
        with_pretrained(base, FetchWeights(base).work()), write_scenes(tmp_path / "scenes", ("none", "paper"))
    )
    assert [step.node.layer.title for step in project.plan.in_use[-3:]] == ["Global average pooling", "Dense", "Output"]
    assert PicturePredictor(project)(scene("paper", seed=99)).label == "paper"


def test_a_network_without_trained_features_is_refused(tmp_path):
    with pytest.raises(UserError, match="no features to build on"):
        taught(CATALOG["resnet18"].project, write_scenes(tmp_path, count=2))


def test_without_the_download_the_bundled_trunk_serves_and_says_so(publish, monkeypatch):
    gone = publish("there", b"")._replace(url=publish("there", b"").url + ".not")
    monkeypatch.setitem(PRETRAINED, "mobilenet-v2", replace(PRETRAINED["mobilenet-v2"], remote=gone))
    project, note = FetchBase().work()
    assert project.catalog_name == "rps" and "could not be downloaded" in note and "bundled" in note


def test_validation_is_a_whole_stretch_that_touches_no_training_frame():
    frames = [np.array([number]) for number in range(50)]
    train, validation = recordings.split(Recordings().with_take("a", frames))
    assert [int(frame[0]) for frame, _ in validation] == list(range(40, 50))
    assert max(frame[0] for frame, _ in train) == 36


def test_folders_as_people_have_them(tmp_path):
    write_scenes(tmp_path, count=11)
    (tmp_path / ".ipynb_checkpoints").mkdir()
    (tmp_path / "empty").mkdir()
    for junk in (
        ".DS_Store",
        "rock/._1.png",
        "rock/Thumbs.db",
        ".ipynb_checkpoints/0.jpg",
        "paper/notes.txt",
        "README",
    ):
        (tmp_path / junk).write_text("junk")
    exif = Image.Exif()
    exif[0x0112] = 6
    scene("rock", 10).rotate(90, expand=True).save(tmp_path / "rock" / "10.jpg", exif=exif)

    read, _, _, skipped = ReadFolders(tmp_path).work()
    assert (read.names, read.count) == (("paper", "rock"), 22)
    assert skipped == ["paper/notes.txt is not a picture.", "README has no class."]
    last, upright = (np.asarray(decode(each), int) for each in (read.samples("rock")[-1], encode(scene("rock", 10))))
    assert np.abs(last - upright).mean() < 2


def test_exported_folders_stay_inside_and_import_again(tmp_path):
    sample = [encode(scene("rock"))]
    recordings.write_folders(Recordings().with_take("../up", sample).with_take("a", sample * 2), tmp_path / "out")
    read = ReadFolders(tmp_path / "out").work().recordings
    assert (read.names, read.count, len(list(tmp_path.iterdir()))) == (("_._up", "a"), 3, 1)
