import pytest

from explorer.core.errors import UserError
from explorer.data import sources
from explorer.data.schemas import ImageSchema
from explorer.data.sources import SOURCES
from explorer.graph import edits, grouping, layout, wiring
from explorer.graph.model import Port, Wire
from explorer.graph.weights import untrained
from explorer.layers.dense import Dense
from explorer.project import starting
from explorer.project.document import Document
from explorer.project.fitting import refit_note, reset_note, with_data
from tests.helpers import node, run_to_end, with_hparams


def fresh_layers(project):
    return [step.path for step in untrained(project.plan, project.weights)]


def test_moving_renaming_and_grouping_reset_nothing(trained):
    conv, norm = (node(trained.graph, name).id for name in ("conv1", "norm1"))
    graph = grouping.group(edits.rename(edits.move(trained.graph, {conv: (9, 9)}), conv, "edges"), [conv, norm])
    edited = trained.with_graph(layout.arrange(graph))
    assert edited.require_usable() is trained.trained
    assert starting.resumable(edited) is trained.runs[0]


def test_unwiring_and_wiring_again_resets_nothing(trained):
    conv = node(trained.graph, "conv1")
    cut = trained.with_graph(wiring.disconnect(trained.graph, Port(conv.id)))
    mended = cut.with_graph(wiring.connect(cut.graph, Wire(conv.inputs[0], Port(conv.id))))
    assert (reset_note(trained, cut), reset_note(cut, mended), fresh_layers(mended)) == ("", "", [])


def test_an_edit_resets_only_what_changes_shape_and_undo_brings_it_back(trained):
    document = Document(trained, "digits")
    document.commit("", trained.with_graph(edits.configure(trained.graph, node(trained.graph, "conv2").id, filters=4)))
    assert reset_note(trained, document.project).startswith("The weights of conv2 and dense1 were reset")
    with pytest.raises(UserError, match="conv2 and dense1 have not been trained"):
        document.project.require_usable()
    document.undo()
    assert document.project.require_usable() is trained.trained


def test_the_old_head_does_not_answer_under_new_labels(trained):
    fashion = with_data(trained, SOURCES["fashion-mnist"].schema)
    assert fresh_layers(fashion) == ["dense1"]
    assert fresh_layers(fashion.using(trained.runs[0])) == ["dense1"]
    assert fresh_layers(with_data(trained, SOURCES["mnist-full"].schema)) == []


def test_a_folder_that_numbers_its_classes_alike_also_resets_the_head(trained):
    assert fresh_layers(with_data(trained, ImageSchema("/kana", trained.data.labels, (1, 28, 28)))) == ["dense1"]


def test_a_head_that_is_cut_off_when_the_labels_change_does_not_answer_again(trained):
    output = node(trained.graph, "output")
    cut = with_data(
        trained.with_graph(wiring.disconnect(trained.graph, Port(output.id))), SOURCES["fashion-mnist"].schema
    )
    with pytest.raises(UserError, match="not been trained on this data"):
        cut.with_graph(trained.graph).require_usable()


def test_a_head_that_was_buried_when_the_labels_changed_does_not_answer_again(trained):
    deeper = edits.insert_before(trained.graph, Port(node(trained.graph, "output").id), Dense(units=10))
    fashion = with_data(trained.with_graph(deeper), SOURCES["fashion-mnist"].schema)
    with pytest.raises(UserError):
        fashion.with_graph(trained.graph).require_usable()


def test_other_data_refits_input_and_head(trained, idx_folder):
    refitted = with_data(trained, sources.load(str(idx_folder)).schema)
    assert refit_note(trained, refitted) == "Input is now 1×8×8. dense1 now has 2 units, one per output."
    assert run_to_end(with_hparams(refitted, length=30)).held_out.metrics["accuracy"] == 1


def test_continue_after_an_edit_starts_from_the_weights_that_were_kept(trained):
    edited = trained.with_graph(edits.configure(trained.graph, node(trained.graph, "dropout1").id, rate=0.1))
    run = run_to_end(with_hparams(edited, length=1, learning_rate=1e-4), starting.continued_run)
    assert (run.number, run.clock.steps) == (2, 1)
    assert run.held_out.metrics["accuracy"] > 0.9


def test_undo_takes_weights_off_the_canvas_but_keeps_the_run(trained):
    document = Document(trained, "digits")
    document.record(run_to_end(with_hparams(trained, length=2)))
    document.undo()
    assert document.project.trained is trained.trained
    assert [run.number for run in document.project.runs] == [1, 2]
    assert document.modified
