import pytest


@pytest.mark.parametrize("setting", ["dense1.units=64", "learning_rat=1", "momentum"])
def test_what_is_no_hyperparameter_is_told_what_set_takes(command, setting):
    message, *_ = command(f"train mlp --set {setting}")
    assert message.startswith(f"--set {setting}: --set takes NAME=VALUE")
    assert "weight_decay" in message
