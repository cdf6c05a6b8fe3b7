import os

import pytest

from explorer.widgets.theme import theme
from tests.app.monkey import HANG_SECONDS, Monkey

SEEDS, ACTIONS = os.environ.get("MONKEY_SEEDS", "0").split(), int(os.environ.get("MONKEY_ACTIONS", 300))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_user_meets_no_exception_hang_or_leaked_thread(user, seed, tmp_path, monkeypatch):
    (folder := tmp_path / "files").mkdir()
    user.window.start_torch()
    user.window.open("mlp")
    user.settle()
    user.window.commands["new_run"].trigger()
    monkey = Monkey(user.window, folder, int(seed), monkeypatch.setattr)
    monkey.play(ACTIONS)
    print(f"{dict(monkey.done)}, {monkey.while_training} during training; waited {monkey.longest_wait:.1f} s at most")
    theme.mode = "system"
    theme.present(False)
    assert monkey.done.total() == ACTIONS and monkey.while_training
    assert monkey.longest_wait < HANG_SECONDS
