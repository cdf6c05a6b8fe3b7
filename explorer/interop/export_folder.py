"""The exports that are folders: results to hand in, and a training script for a larger machine."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from explorer.core.errors import UserError, explaining
from explorer.core.files import rename
from explorer.core.jobs import Job
from explorer.data import download, sources
from explorer.data.dataset import Dataset
from explorer.data.unseen import unseen
from explorer.project.loading import load_as_chosen
from explorer.project.project import Project
from explorer.project.score import run_as_trained, score_of
from explorer.project.starting import new_run
from explorer.training.checks import require_fed, require_room_for_weights, require_trainable
from explorer.training.evaluation import Evaluation, metric_text, metric_title

if TYPE_CHECKING:
    from explorer.interop.scripts.scripts import Files


class FolderExport(Job[str]):
    """A job that writes a new folder, whole or not at all. Its result is a sentence or two on what was written."""

    is_random = True
    """Whether it draws from torch's generator, and so belongs on the training thread."""

    def __init__(self, project: Project, name: str, folder: Path) -> None:
        super().__init__(f"Exporting {folder.name}")
        self.require_possible(project)
        self._project, self._name, self._folder = project, name, folder

    @staticmethod
    def require_possible(project: Project) -> None:
        raise NotImplementedError

    def contents(self) -> tuple[Files, str]:
        raise NotImplementedError

    def work(self) -> str:
        folder = self._folder
        if os.path.lexists(folder):
            raise UserError(f"{folder} exists already. Name a new folder, so that nothing is overwritten.")
        with explaining(f"{folder} could not be written"), TemporaryDirectory(".partial", ".", folder.parent) as beside:
            self.report(None, "preparing")
            files, remark = self.contents()
            self._write(files, made := Path(beside, "folder"))
            rename(made, folder)
        return f"Exported {folder.name}. {remark}"

    def _write(self, files: Files, folder: Path) -> None:
        for done, (name, content) in enumerate(files.items()):
            self.report(done / len(files), f"writing {name}")
            (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, bytes):
                path.write_bytes(content)
            else:
                np.save(path, content)

    def _dataset(self, project: Project) -> Dataset:
        return load_as_chosen(project.data, project, self.report)


class ExportScript(FolderExport):
    """Exports a training script, with its data and starting weights."""

    @staticmethod
    def require_possible(project: Project) -> None:
        if not project.task.train_script:
            raise UserError(f"There is no training script for {project.task.title.lower()}.")
        require_trainable(project.plan, project.data, project.hparams)

    def contents(self) -> tuple[Files, str]:
        from explorer.interop.scripts.scripts import departures, training_files

        project = self._project
        require_room_for_weights(project.plan)
        if named := sources.SOURCES.get(project.data.source):
            download.fetch(named.remotes, named.folder, self.report)
        dataset, caveat = unseen(self._dataset(project), new_run(project, 0).seen)
        if not dataset.can_validate:
            raise UserError("A training script needs validation samples, and the data has none to hold out.")
        remarks = ["Run its train.py with python or torchrun.", *departures(project), caveat]
        assert project.task.train_script
        return training_files(project, project.task.train_script, dataset), " ".join(remarks).strip()


class ExportResults(FolderExport):
    """Exports the weights in use, with their score, figures and a prediction script."""

    def __init__(self, project: Project, name: str, folder: Path) -> None:
        super().__init__(project, name, folder)
        trained = run_as_trained(project)
        self.is_random = not (trained and trained.test)

    @staticmethod
    def require_possible(project: Project) -> None:
        project.require_usable()
        if project.task.predict_script:
            require_fed(project.plan, project.data, project.hparams)

    def contents(self) -> tuple[Files, str]:
        from explorer.interop.results import results_files

        project = self._project
        score, remarks = score_of(project, self._measured), [f"Weights: {project.origin}."]
        scored, headline = score.evaluation, project.metric
        if scored and headline in scored.metrics:
            value = metric_text(headline, scored.metrics[headline])
            remarks.append(f"{scored.split.title()} {metric_title(headline)}: {value}.")
        if not scored or scored.split != "test":
            remarks.append(score.remarks[0])
        return results_files(project, self._name, score), " ".join(remarks)

    def _measured(self) -> Evaluation | None:
        import torch

        from explorer.training.task import task_for

        trained = self._project.require_usable()
        project = replace(self._project, data=trained.data)
        dataset, _ = unseen(self._dataset(project), trained.seen)
        self.report(None, "scoring")
        task = task_for(project.plan, dataset, trained.preprocessing, torch.device("cpu"), project.hparams)
        task.network.load(trained.weights)
        if task.has_test:
            return task.evaluate("test", self.check)
        return task.evaluate("validation", self.check) if project.run_in_use and dataset.can_validate else None
