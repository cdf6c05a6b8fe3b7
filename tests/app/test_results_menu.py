from explorer.interop.catalog import CATALOG
from explorer.widgets import dialogs


def test_each_export_makes_a_new_folder_where_the_user_points(user, trained, tmp_path, monkeypatch):
    (chosen := tmp_path / "chosen").mkdir()
    monkeypatch.setattr(dialogs, "choose_folder", lambda *_: chosen)
    user.open(trained)
    for name in ("export_script", "export_results", "export_results"):
        user.workspace.transfers.commands()[name].run()
        user.settle()
    assert "Weights: Run 1" in user.told and "Test accuracy" in user.told
    assert (len([*chosen.glob("*/predict.py")]), len([*chosen.glob("*/train.py")])) == (2, 1)


def test_an_export_that_cannot_work_says_why(user):
    user.open(CATALOG["transformer"].project)
    commands = user.workspace.transfers.commands()
    assert "not been trained" in commands["export_results"].refusal
    assert "no training script" in commands["export_script"].refusal
