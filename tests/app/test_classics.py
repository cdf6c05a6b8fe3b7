import pytest
from PySide6.QtTest import QTest

from explorer.graph import storage
from explorer.graph.blocks import EXPLANATIONS
from explorer.interop.catalog import CATALOG
from explorer.layers.convolution import Conv2d
from explorer.layers.dense import Dense
from explorer.layers.shaping import Flatten
from explorer.project.starting import Start
from explorer.training.pace import Machine, Pace
from tests.app.user import LEFT, PLAIN
from tests.helpers import digits_project


def find_card(user, text):
    user.press("Ctrl+1")
    user.window.gallery.search.setText(text)
    return user.window.gallery.details


@pytest.mark.parametrize("kind", [kind for kind in EXPLANATIONS if "transformer" not in kind.lower()])
def test_a_block_from_the_palette_fits_where_it_lands(user, kind):
    user.open(digits_project(Conv2d(filters=12), Flatten(), Dense(units=10)))
    for _ in range(2):
        user.drop_layer(kind, user.input_of("flatten1"))
    assert not user.project.plan.problems
    assert len(user.graph.nodes) == 7
    assert storage.from_json(storage.to_json(user.graph)) == user.graph


def test_resnet152_opens_down_to_a_convolution_whose_code_is_lit(user):
    user.push(find_card(user, "resnet152").open)
    build = user.workspace.build
    build.drawer.setCurrentWidget(build.code)
    user.double_click(user.at("stage3"))
    user.click(user.at("conv2"))
    lit = [each.cursor.block().text().strip() for each in build.code.extraSelections()]
    assert lit[0].startswith("self.conv2 = nn.Conv2d(") and lit[1].startswith("branch1 = self.conv2(")
    assert "dilation" not in build.code.toPlainText()
    build.inspector.form.settings.edited.emit("dilation", "2")
    assert "dilation=" in build.code.toPlainText()


def test_weights_are_downloaded_only_on_request_and_then_name_a_photo(user, published_squeezenet, photo):
    entry = CATALOG["squeezenet1.1"]
    user.push(find_card(user, "squeezenet1.1").open)
    user.settle()
    assert (user.project.trained, entry.readiness) == (None, "Needs download")
    user.push(find_card(user, "squeezenet1.1").download)
    user.settle()
    assert entry.readiness == "Trained" and not user.workspace.unsaved
    user.drop_file(photo)
    user.settle()
    assert user.workspace.play.answer.answer.text() in entry.data.labels


def test_other_data_is_one_undoable_edit_and_fine_tuning_one_choice(user, published_squeezenet):
    user.open(CATALOG["squeezenet1.1"].project)
    user.push(user.workspace.build.train)
    assert (user.window.page, user.workspace.training.job) == ("Train", None)
    user.choose(user.workspace.train.data.choice, "Fashion-MNIST")
    assert user.told == "Input is now 1×28×28. conv2 now has 10 filters, one per output."
    user.press("Ctrl+Z")
    assert not user.workspace.unsaved
    user.press("Ctrl+Shift+Z")
    user.choose(user.workspace.train.start.choice, Start.NEW_HEAD)
    user.settle()
    planned = user.project.plan
    assert planned.input_shape == (3, 224, 224)
    assert [step.path for step in planned.layers if step.parameters and not step.frozen] == ["conv2"]
    assert len(user.project.weights) == 25


def test_a_long_run_is_announced_before_it_starts_with_a_smaller_network(user):
    user.open(CATALOG["vgg16"].project)
    user.workspace.opened.machine = Machine(*[Pace("CPU", 9e10, 5e10)] * 2, "")
    user.workspace.train.data.choose("fashion-mnist")
    user.settle()
    user.push(user.workspace.build.train)
    forecast = user.workspace.train.forecast
    assert not user.workspace.training.job
    assert forecast.warning.text().startswith("This run would take about ")
    user.push(forecast.smaller)
    assert user.project.plan.macs < 1e8 and user.project.data.source == "fashion-mnist"


def test_an_open_project_is_compared_with_a_catalog_network(user, trained):
    user.open(trained)
    dialog = user.window.compare()
    user.settle()
    mine, resnet = ({name: cell.text() for name, cell in each.cells.items()} for each in dialog.columns[:2])
    assert mine["Parameters"] == f"{trained.plan.parameters:,}"
    assert [resnet[name] for name in ("Depth", "Size in int8", "Peak activations")] == [
        "18 layers",
        "11.7 MB",
        "6.42 MB",
    ]
    assert all(each["One sample on this CPU"].endswith(" ms") for each in (mine, resnet))
    dialog.close()


def test_a_bubble_in_the_chart_previews_its_network(user):
    gallery = user.window.gallery
    gallery.views.setCurrentIndex(1)
    for axis, name in (("Year", "vgg19"), ("Parameters", "xception")):
        user.choose(gallery.axis, axis)
        QTest.mouseClick(gallery.chart, LEFT, PLAIN, gallery.chart.bubble(CATALOG[name]).center().toPoint())
        assert gallery.details.name == name


def test_import_export_and_dropping_the_result(user, tmp_path):
    user.window.import_model("torchvision:mnasnet0_5", pretrained=False)
    user.settle()
    user.workspace.transfers.export_to(tmp_path / "out.onnx")
    user.settle()
    assert user.told == "Exported out.onnx. Weights: random, since the network is untrained."
    user.drop_file(tmp_path / "out.onnx")
    assert [each.document.project.plan.parameters for each in user.window.workspaces] == [2_218_512] * 2
