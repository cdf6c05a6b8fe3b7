"""No command loses work."""

import signal
import subprocess
import sys

import pytest

from explorer.cli import saving
from explorer.core import paths
from explorer.core.errors import UserError
from explorer.interop.catalog import CATALOG
from explorer.project import archive, file
from tests.scenes import write_scenes


@pytest.mark.parametrize("line", ["train mlp --steps 1", "teach scenes --network rps", "compress rps", "import mlp"])
def test_an_existing_file_is_replaced_only_by_force(command, tmp_path, line):
    write_scenes(tmp_path / "scenes", count=2)
    (out := tmp_path / "mine.nnx").write_text("precious")
    assert "--force" in command(f"{line} --out mine.nnx")[0]
    assert ".nnx file" in command(f"{line} --out mine.csv --force")[0]
    assert out.read_text() == "precious"
    assert command(f"{line} --out mine.nnx --force")[0] == 0
    assert file.load(out).graph


def test_a_project_may_replace_itself_and_keeps_its_runs(command, tmp_path):
    command("train mlp --steps 1 --out mine.nnx")
    assert command("train mine.nnx --seed 2 --out ./mine.nnx")[0] == 0
    assert len(file.load(tmp_path / "mine.nnx").runs) == 2
    assert "an input of this command" in command("compress mine.nnx --out mine.nnx --force")[0]


@pytest.mark.parametrize(
    "line", ["teach scenes --network rps", "import rps", "compress run.nnx --steps 1 --keep 0.5 --bits 4"]
)
def test_weights_of_no_run_are_replaced_only_by_force(command, tmp_path, line):
    write_scenes(tmp_path / "scenes", count=6)
    command("train mlp --data scenes --steps 1 --out run.nnx")
    command(f"{line} --out mine.nnx")
    before = (tmp_path / "mine.nnx").read_bytes()
    again = "train mine.nnx --data scenes --steps 1 --batch-size 2 --out mine.nnx"
    assert "--force" in command(again)[0]
    assert (tmp_path / "mine.nnx").read_bytes() == before
    assert command(f"{again} --continue")[0] == 0
    (tmp_path / "mine.nnx").write_bytes(before)
    assert command(f"{again} --force")[0] == 0


@pytest.mark.parametrize("line", ["train mlp --steps 3", "teach scenes --network rps", "import mlp"])
@pytest.mark.parametrize("checkpoint_seconds", [0, 30])
def test_a_file_that_appears_meanwhile_is_kept(command, tmp_path, monkeypatch, line, checkpoint_seconds):
    def overtaken(*arguments, write=archive.write):
        (tmp_path / "mine.nnx").write_text("precious")
        write(*arguments)

    write_scenes(tmp_path / "scenes", count=2)
    monkeypatch.setattr(saving, "CHECKPOINT_SECONDS", checkpoint_seconds)
    monkeypatch.setattr(archive, "write", overtaken)
    assert "Saved mine-2.nnx" in command(f"{line} --out mine.nnx")[2]
    assert (tmp_path / "mine.nnx").read_text() == "precious"
    assert sorted(each.name for each in tmp_path.glob("*.nnx")) == ["mine-2.nnx", "mine.nnx"]
    assert file.load(tmp_path / "mine-2.nnx").graph


def test_a_file_that_changes_between_two_saves_is_kept(tmp_path):
    output = saving.Output(path := tmp_path / "mine.nnx", force=False)
    output.save(CATALOG["mlp"].project)
    path.write_text("precious")
    output.save(CATALOG["mlp"].project)
    assert path.read_text() == "precious"


def test_the_results_of_teaching_do_not_deny_its_test_pictures(command, tmp_path):
    write_scenes(tmp_path / "scenes", count=4)
    command("teach scenes --network rps --out mine.nnx")
    remark = command("export mine.nnx results --results")[2]
    assert "measured at teaching" in remark
    assert "no test split" not in remark


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("names", [["SIGTERM"], ["SIGHUP"], ["SIGINT", "SIGINT", "SIGTERM"]])
def test_a_signal_saves_the_run_so_far(tmp_path, names):
    def heed_signals():  # started in the background or by nohup, we would pass on ignoring them
        for name in names:
            signal.signal(signal.Signals[name], signal.SIG_DFL)

    line = [sys.executable, "-m", "explorer", "train", "mlp", "--seconds", "600", "--out", tmp_path / "cut.nnx"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, preexec_fn=heed_signals) as process:
        assert any("samples/s" in each for each in process.stderr)
        if "SIGHUP" in names:
            process.stderr.close()  # as when the terminal has gone
        for name in names:
            process.send_signal(signal.Signals[name])
        assert process.wait()
    assert file.load(tmp_path / "cut.nnx").runs[0].state == "stopped"


def test_a_long_run_keeps_a_checkpoint_that_can_be_continued(command, tmp_path, monkeypatch):
    class PowerCut(BaseException):
        pass

    def save_and_die(*arguments, save=file.save, **options):
        save(*arguments, **options)
        raise PowerCut

    with monkeypatch.context() as patch, pytest.raises(PowerCut):
        patch.setattr(saving, "CHECKPOINT_SECONDS", 0)
        patch.setattr(file, "save", save_and_die)
        command("train mlp --seconds 600 --out long.nnx")
    (kept,) = file.load(tmp_path / "long.nnx").runs
    assert command("train long.nnx --continue --steps 3 --out long.nnx")[0] == 0
    assert file.load(tmp_path / "long.nnx").runs[0].clock.steps == kept.clock.steps + 3


def test_a_failed_save_prints_the_score_and_keeps_the_run_elsewhere(command, tmp_path, monkeypatch):
    def full_disk(project, path, save=file.save, **options):
        if path.name == "mine.nnx":
            raise UserError("mine.nnx could not be saved: No space left on device.")
        save(project, path, **options)

    monkeypatch.setattr(file, "save", full_disk)
    message, results, _ = command("train mlp --steps 3 --out mine.nnx")
    (rescued,) = (paths.state() / "rescued").iterdir()
    assert "test accuracy" in results
    assert f"No space left on device. It is saved as {rescued} instead." in message
    assert file.load(rescued).runs[0].clock.steps == 3


def test_continuing_on_a_moved_table_keeps_the_target_and_the_weights(command, tmp_path):
    (tmp_path / "birds.csv").write_bytes((paths.ASSETS / "data" / "penguins.csv").read_bytes())
    command("train table-net --data birds.csv --target body_mass_g --steps 200 --out birds.nnx")
    (tmp_path / "birds.csv").rename(tmp_path / "moved.csv")
    assert command("train birds.nnx --continue --data moved.csv --steps 1 --out birds.nnx")[0] == 0
    first, second = file.load(tmp_path / "birds.nnx").runs
    assert second.data.targets == first.data.targets
    assert second.test.metrics["rmse"] < 1.3 * first.test.metrics["rmse"]
