"""A score is of samples that the weights were never trained on."""

import shutil
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageOps

from explorer.data import sources
from explorer.data.images import recordings
from explorer.data.seen import Seen
from explorer.data.unseen import NO_RECORD, seen_in, unseen
from explorer.interop.catalog import CATALOG
from explorer.interop.export_folder import ExportResults
from explorer.layers.activation import ReLU
from explorer.layers.dense import Dense
from explorer.layers.shaping import Flatten
from explorer.project import file, starting
from explorer.tools.compression.compressing import Compress
from explorer.tools.compression.search import Limits
from explorer.tools.teaching.teaching import Features, ReadFolders, Teach
from tests.helpers import digits_project, run_to_end, steps, trained_on
from tests.scenes import blotches


def write_coin_flips(folder, numbers, suffix=".png", size=(16, 16)):
    """Pictures whose classes have nothing to do with how they look."""
    for number in numbers:
        (path := folder / "ab"[number % 2] / f"{number}{suffix}").parent.mkdir(parents=True, exist_ok=True)
        blotches(number).resize(size).save(path)
    return folder


def numbers_in(split, count):
    """Which of the pictures of `write_coin_flips` the split holds, by their pixels."""
    if not split:
        return set()
    originals = np.stack([np.asarray(blotches(each).resize((16, 16)).convert("L"), float) for each in range(count)])
    return {int(np.abs(originals - each[0]).sum(axis=(1, 2)).argmin()) for each in split.inputs}


def edit(folder, rng, count):
    """Adds, removes, renames, copies and saves again some pictures."""
    write_coin_flips(folder, rng.integers(0, count, 10).tolist())
    for path in rng.permutation(sorted(folder.glob("*/*")))[:30]:
        match rng.integers(5):
            case 0:
                path.unlink()
            case 1:
                path.rename(path.with_stem(f"z{rng.integers(10**9)}"))
            case 2:
                shutil.copy(path, path.with_stem(f"{path.stem} copy"))
            case 3:
                Image.open(path).save(path.with_name(f"{path.stem} again.jpg"), quality=90)
            case 4:
                Image.open(path).save(path.with_name(f"{path.stem} only.bmp"))
                path.unlink()


@pytest.mark.parametrize("seed", range(4))
def test_no_edit_of_a_folder_gets_a_trained_picture_scored(tmp_path, seed):
    folder, rng = write_coin_flips(tmp_path / "flips", range(80)), np.random.default_rng(seed)
    seen, trained = Seen(), set()
    for _ in range(4):
        dataset, _ = unseen(sources.load(str(folder)), seen)
        seen |= seen_in(dataset)
        trained |= numbers_in(dataset.train, 120)
        assert dataset.test
        assert not trained & numbers_in(dataset.test, 120)
        assert not trained & numbers_in(dataset.validation, 120)
        edit(folder, rng, 120)


def test_a_picture_keeps_its_split_when_others_come_and_go(tmp_path):
    first = sources.load(str(write_coin_flips(tmp_path / "first", range(100))))
    second = sources.load(str(write_coin_flips(tmp_path / "second", range(30, 160))))
    for before, after in ((first.train, second.train), (first.test, second.test)):
        assert numbers_in(before, 160) - set(range(30)) == numbers_in(after, 160) & set(range(100))


def test_copies_across_the_users_own_splits_are_left_out_and_counted(tmp_path):
    write_coin_flips(tmp_path / "flips" / "train", range(40))
    write_coin_flips(tmp_path / "flips" / "test", range(13, 50), ".jpg", (64, 64))
    dataset = sources.load(str(tmp_path / "flips"))
    assert dataset.test.size == 10
    assert dataset.notes == ("Left out 27 held-out pictures with a copy among the training pictures.",)


def write_video(folder, clips, frames):
    """Each frame says in its corner which it is."""
    rng = np.random.default_rng(0)
    for label in "ab":
        (folder / label).mkdir(parents=True)
        for clip in range(clips):
            picture = np.asarray(blotches([ord(label), clip]).convert("L"), float)
            for frame in range(frames):
                picture += (np.asarray(blotches(rng.integers(10**9)).convert("L"), float) - 128) / 6
                pixels = picture.clip(0, 255).astype(np.uint8)
                pixels[0, :3] = ord(label), clip, frame
                Image.fromarray(pixels).save(folder / label / f"frame{clip * frames + frame}.png")
    return sources.load(str(folder))


def test_the_frames_of_a_clip_stay_together(tmp_path):
    dataset = write_video(tmp_path / "video", clips=15, frames=8)
    train, test = (
        {tuple(each) for each in part.inputs[:, 0, 0, :2].tolist()} for part in (dataset.train, dataset.test)
    )
    assert test
    assert not train & test


def test_one_long_take_is_split_by_time(tmp_path):
    dataset = write_video(tmp_path / "video", clips=1, frames=100)
    train, validation, test = (each.inputs[:, 0, 0, 2] for each in (dataset.train, dataset.validation, dataset.test))
    assert train.max() + 3 < validation.min()
    assert validation.max() < test.min()


def test_pictures_that_differ_only_in_details_are_no_copies(tmp_path):
    rng, backdrop = np.random.default_rng(0), np.asarray(blotches(0).convert("L"), float)
    for number in range(80):
        (path := tmp_path / "parts" / "ab"[number % 2] / f"{number}.png").parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray((backdrop + rng.normal(0, 6, backdrop.shape)).astype(np.uint8)).save(path)
    dataset = sources.load(str(tmp_path / "parts"))
    assert dataset.train.size + dataset.held_out_size == 80
    assert dataset.test.size > 4


@pytest.fixture
def memorised(tmp_path):
    """A network that knows its training pictures by heart, after all the pictures were saved again as JPEG."""
    folder = write_coin_flips(tmp_path / "flips", range(400))
    project = digits_project(Flatten(), Dense(units=128), ReLU(), Dense(units=2))
    project = trained_on(project, folder, length=600, unit="steps", learning_rate=0.003)
    last = project.runs[-1]
    last = replace(last, best=replace(last.best, weights=last.checkpoint.weights), test=None)
    file.save(project.with_run(last).using(last), tmp_path / "flips.nnx")
    shutil.rmtree(folder)
    write_coin_flips(folder, range(400), ".jpg")
    return file.load(tmp_path / "flips.nnx")


def test_continuing_scores_only_what_was_never_trained_on(memorised):
    run = run_to_end(steps(memorised, 5), starting.continued_run)
    assert run.test.metrics["accuracy"] < 0.75
    assert "already been trained on" in run.caveat
    forgetful = replace(memorised, runs=(), trained=replace(memorised.trained, seen=None))
    flattered = run_to_end(steps(forgetful, 5), starting.continued_run)
    assert flattered.test.metrics["accuracy"] > 0.75
    assert flattered.caveat == NO_RECORD


def test_compression_scores_only_what_was_never_trained_on(memorised):
    compressed = Compress(memorised, Limits(keep=1, bits=8, steps=2)).work()
    assert max(stage.test.metrics["accuracy"] for stage in compressed.stages) < 0.75
    assert len(compressed.project.trained.seen.pictures) > len(memorised.trained.seen.pictures)


def test_exported_results_score_only_what_was_never_trained_on(memorised, tmp_path):
    remark = ExportResults(memorised, "flips", tmp_path / "results").work()
    assert float(remark.rpartition("accuracy: ")[2].partition("%")[0]) < 75


def test_a_new_run_forgets_what_the_earlier_ones_saw(memorised):
    assert not run_to_end(steps(memorised, 2)).caveat


def test_taught_samples_never_count_as_held_out(tmp_path):
    imported = ReadFolders(write_coin_flips(tmp_path / "flips", range(30), size=(128, 128))).work()
    project = replace(CATALOG["rps"].project, recordings=imported.recordings)
    features = Features()
    taught = steps(Teach(project, features).work().into(project), 1, batch_size=4)
    assert Teach(taught, features).work().accuracy is not None
    continued = run_to_end(taught, starting.continued_run)
    assert (continued.state, continued.held_out) == ("finished", None)
    assert "There is no score" in continued.caveat
    assert run_to_end(taught).held_out
    stages = Compress(taught, Limits(keep=1, bits=8, steps=1)).work().stages
    assert not any(stage.validation or stage.test for stage in stages)
    assert Teach(taught.using(continued), features).work().accuracy is None


def test_a_named_dataset_is_recognised_in_a_folder(tmp_path):
    digits = sources.load("mnist")
    for part, split in (("train", digits.validation.part(slice(40))), ("test", digits.train.part(slice(20)))):
        for number, pixels in enumerate(split.inputs):
            (path := tmp_path / "digits" / part / "ab"[number % 2] / f"{number}.png").parent.mkdir(0o777, True, True)
            Image.fromarray(pixels[0]).save(path)
    assert unseen(sources.load(str(tmp_path / "digits")), seen_in(digits))[0].test is None


def test_the_record_survives_as_text():
    seen = Seen(np.array([-1, 7]), np.ones((2, 36), np.float16), sources=("mnist",), is_complete=False)
    assert Seen.from_text(seen.to_text()).to_text() == seen.to_text()
    with pytest.raises(ValueError, match="record of samples"):
        Seen.from_text("[1]")


def test_pictures_named_after_one_video_or_photo_stay_together(tmp_path):
    names = ("film{}_mp4-{}.png", "clip{}_frame{}.png", "photo{}_jpg.rf.a{}f.png")
    for group, number in np.ndindex(45, 4):
        path = tmp_path / "named" / "ab"[group % 2] / names[group % 3].format(group, number)
        path.parent.mkdir(parents=True, exist_ok=True)
        (picture := blotches([group, number]).convert("L")).putpixel((0, 0), group)
        picture.save(path)
    dataset = sources.load(str(tmp_path / "named"))
    assert not set(dataset.train.inputs[:, 0, 0, 0]) & set(dataset.test.inputs[:, 0, 0, 0])


def write_pans(folder, pattern, frames):
    """Sixty videos that each pan over a scene of their own. Each frame says in its corner which video it is from."""
    for video, frame in np.ndindex(60, frames):
        (path := folder / "ab"[video % 2] / pattern.format(video=video, frame=frame)).parent.mkdir(0o777, True, True)
        picture = blotches(video, (64, 32)).convert("L").crop((2 * frame, 0, 2 * frame + 32, 32))
        picture.putpixel((0, 0), video)
        picture.save(path)
    return folder


@pytest.mark.parametrize(
    ("pattern", "frames"),
    [
        ("vid{video}/{frame:04}.png", 8),
        ("{video}/img_{frame}.png", 8),
        ("walk {video}/{frame}.png", 2),
        ("frame{frame}_video{video}.png", 8),
        ("{frame}-clip{video}.png", 3),
        ("video_{video}_{frame}.png", 2),
    ],
)
def test_a_clip_stays_in_one_split_however_short(tmp_path, pattern, frames):
    dataset = sources.load(str(folder := write_pans(tmp_path / "videos", pattern, frames)))
    videos = [set(each.inputs[:, 0, 0, 0]) for each in (dataset.train, dataset.validation, dataset.test)]
    assert sum(map(len, videos)) == 60
    taught = ReadFolders(folder).work().recordings
    assert {len(take) for _, takes in taught.classes for take in takes} == {frames}


def test_teaching_holds_out_whole_clips(tmp_path):
    folder = write_pans(tmp_path / "videos", "frame{frame}_video{video}.png", 8)
    for path in folder.glob("*/*_video5[6-9].png"):
        path.unlink()
    assert len(recordings.split(ReadFolders(folder).work().recordings)[1]) == 2 * 6 * 8


def test_sub_folders_of_unrelated_photos_are_split_picture_by_picture(tmp_path):
    lights = {"night": 40, "dawn": 80, "rain": 120, "cloud": 160, "day": 200}
    for (light, level), number in product(lights.items(), range(40)):
        (path := tmp_path / "roads" / "ab"[number % 2] / light / f"{number}.png").parent.mkdir(0o777, True, True)
        blotches([level, number], colour=(level,) * 3).save(path)
        (flat := tmp_path / "flat" / "ab"[number % 2]).mkdir(0o777, True, True)
        shutil.copy(path, flat / f"{number} {light}.png")
    nested, flat = (sources.load(str(tmp_path / name)) for name in ("roads", "flat"))
    assert np.array_equal(nested.test.inputs, flat.test.inputs)


@pytest.mark.parametrize("size", [(200, 150), (48, 64)])
def test_a_stretched_copy_and_a_central_square_are_both_recognised(tmp_path, size):
    for number in range(40):
        photo = blotches(number, size)
        forms = {"both/train": photo, "both/test": photo.resize((112, 112)), "squares": ImageOps.fit(photo, (112, 112))}
        for name, picture in forms.items():
            (path := tmp_path / name / "ab"[number % 2] / f"{number}.jpg").parent.mkdir(0o777, True, True)
            picture.save(path, quality=90)
    assert sources.load(str(tmp_path / "both")).test is None
    everything = sources.load(str(tmp_path / "both" / "train"))
    seen = seen_in(replace(everything, keys=everything.keys._replace(train=np.concatenate(everything.keys))))
    for copies in ("both/test", "squares"):
        assert not unseen(sources.load(str(tmp_path / copies)), seen)[0].held_out_size
    imported = ReadFolders(tmp_path / "both").work()
    project = replace(CATALOG["rps"].project, recordings=imported.recordings)
    assert Teach(project, Features(), imported.test).work().accuracy is None
