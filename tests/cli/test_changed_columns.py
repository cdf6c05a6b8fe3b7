"""Weights that meet a table with other column types than they learnt."""

from pathlib import Path

import numpy as np
import pytest

from explorer.data.unseen import NO_RECORD
from explorer.project import file


@pytest.fixture
def continued(command):
    rng = np.random.default_rng(0)
    rows = (f"{rng.normal():.3f},{rng.choice([10, 20])},{rng.choice(['a', 'b'])}\n" for _ in range(120))
    Path("noise.csv").write_text("size,zone,label\n" + "".join(rows))
    command("train table-net --data noise.csv --type zone=number --steps 2 --out first.nnx")

    def trained(options):
        command(f"train first.nnx --steps 2 --out second.nnx {options}")
        return file.load(Path("second.nnx"))

    return trained


@pytest.mark.parametrize(
    ("options", "caveat"),
    [
        ("--continue --type zone=category", NO_RECORD),
        ("--continue --type zone=ignore", NO_RECORD),
        ("--continue", ""),
        ("--type zone=category", ""),
    ],
)
def test_kept_weights_cannot_vouch_for_rows_that_are_read_otherwise(continued, options, caveat):
    assert continued(options).runs[-1].caveat == caveat


@pytest.mark.parametrize(("options", "can_use"), [("--type zone=category", False), ("", True)])
def test_a_runs_weights_can_be_used_only_with_its_column_types(continued, options, can_use):
    project = continued(options)
    assert project.can_use(project.runs[0]) == can_use
