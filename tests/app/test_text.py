import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from explorer.data import sources
from explorer.data.dataset import PASTED
from explorer.data.reading import Reading
from explorer.data.schemas import CharacterSchema, PairSchema
from explorer.graph import edits
from explorer.interop.catalog import CATALOG
from explorer.project.fitting import with_data
from explorer.widgets import dialogs
from tests.helpers import node, run_to_end, with_hparams
from tests.references import with_random_weights

WORDS = [f"{a}{b}{c}" for a in "abcde" for b in "abcde" for c in "abcde"]


def play(user, project):
    user.open(project)
    user.press("Ctrl+4")
    user.settle()
    return user.workspace.play


def write(user, prompt, **settings):
    page = user.workspace.play
    page.input.prompt.setPlainText(prompt)
    for name, value in settings.items():
        user.fill(page.form.editors[name], str(value))
    user.push(page.input.go)


def click_character(user, place):
    """On its left half, where a text cursor would go before it."""
    view = user.workspace.play.text
    cursor = QTextCursor(view.document())
    cursor.setPosition(view.offsets[place])
    view.verticalScrollBar().setValue(0)
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.cursorRect(cursor).center() + QPoint(2, 0))
    user.settle()


def train_and_play(user):
    user.press("Ctrl+R")
    user.settle()
    user.press("Ctrl+4")
    user.settle()
    return user.workspace.play


def tabs_of(inside):
    return [inside.views.tabText(index) for index in range(inside.views.count()) if inside.views.isTabVisible(index)]


def test_it_writes_at_once_and_then_from_a_prompt(user):
    page = play(user, CATALOG["char-lstm"].project)
    assert len(page.text.toPlainText()) == 600 and "Bundled" in page.weights.text()
    write(user, "Enter 🎭BRUT", length=2, temperature=0)
    user.settle()
    assert page.text.toPlainText() == "Enter BRUTUS" and "Dropped “🎭”" in page.input.remark.text()
    assert page.text.tint(3) == 0 > page.text.tint(10)
    click_character(user, 10)
    assert page.question.text().endswith("“Enter BRUTU”") and page.bars.rows[0][0] == "S"


def test_tab_leads_from_the_prompt_to_the_sampling_form(user):
    page = play(user, CATALOG["char-lstm"].project)
    QTest.keyClick(page.input.prompt, Qt.Key.Key_Tab)
    assert page.focusWidget() is page.form.editors["length"]


def test_stop_keeps_what_was_written(user):
    page = play(user, CATALOG["gpt"].project)
    write(user, "", length=20_000)
    user.wait_until(lambda: page.text.text)
    user.push(page.input.stop)
    user.settle()
    assert 0 < len(page.text.toPlainText()) < 20_000
    assert page.input.go.isVisible() and page.inspection and not page.input.remark.isVisible()


def test_the_cell_shows_the_selected_characters_gates_and_paints_them(user):
    page = play(user, CATALOG["char-lstm"].project)
    inside = page.inside
    write(user, "Good morrow", length=5)
    user.settle()
    user.fill(inside.unit, "7")
    click_character(user, 5)
    values = inside.cell.values
    assert (inside.cell.character, tabs_of(inside)) == ("m", ["Cell", "Through time"])
    kept, new = values["forget gate"] * values["earlier cell"], values["input gate"] * values["candidate"]
    assert values["cell"] == pytest.approx(kept + new, abs=1e-5)
    user.choose(inside.painting, "forget gate")
    assert page.text.tint(5) == pytest.approx(values["forget gate"])
    assert page.legend.text().startswith("Unit 7's forget gate")


def test_attention_is_shown_by_layer_and_head(user):
    page = play(user, CATALOG["gpt"].project)
    inside = page.inside
    write(user, "Good morrow", length=5)
    user.settle()
    assert inside.views.currentWidget() is inside.attention
    mean, heads = inside.attention.weights, []
    for number in range(1, 5):
        user.choose(inside.part, f"head {number}")
        heads.append(inside.attention.weights)
    assert mean.shape == (16, 16) and sum(heads) / 4 == pytest.approx(mean, abs=1e-6) and (heads[0] != heads[1]).any()
    user.choose(inside.painting, "attention")
    click_character(user, 6)
    assert page.text.tint(5) > 0 == page.text.tint(7)

    user.choose(inside.layers, "Embedding")
    user.settle()
    assert inside.views.currentWidget() is inside.time
    inside.views.setCurrentWidget(inside.attention)
    user.settle()
    assert inside.step.path.endswith("attention1") and inside.attention.weights is not None


def test_two_tabs_gradients_are_drawn_together(user):
    first = play(user, CATALOG["char-lstm"].project).inspection.influence
    time = play(user, with_random_weights(CATALOG["char-rnn"].project)).inside.time
    _, theirs = time.plot.curves["other tab"].getData()
    assert 10**theirs == pytest.approx(first[::-1][: len(theirs)]) and len(theirs) > 40


@pytest.mark.parametrize("name", [name for name, entry in CATALOG.items() if isinstance(entry.data, CharacterSchema)])
def test_every_layer_of_every_network_can_be_looked_at(user, name):
    page = play(user, with_random_weights(CATALOG[name].project))
    inside = page.inside
    assert inside.layers.count() > 1
    for path in map(inside.layers.itemText, range(inside.layers.count())):
        user.choose(inside.layers, path)
        user.settle()
        assert page.inspection.probe.layer == inside.step.key and page.inspection.layer, path
        for paint in map(inside.painting.itemText, range(inside.painting.count())):
            user.choose(inside.painting, paint)
        inside.grab()


def test_a_pasted_text_is_learnt_and_written(user, monkeypatch):
    page = play(user, with_hparams(CATALOG["char-gru"].project, length=20, unit="steps", batch_size=4))
    assert page.train.isVisible() and not page.input.go.isEnabled()
    monkeypatch.setattr(dialogs, "ask_for_text", lambda *_: "古池や🐸水の音\n" * 60)
    user.press("Ctrl+3")
    user.choose(user.workspace.train.data.choice, "Paste a text")
    assert user.project.data.source == PASTED
    train_and_play(user)
    write(user, "古", length=6, temperature=0)
    user.settle()
    click_character(user, 4)
    assert page.text.toPlainText() == "古池や🐸水の音" and page.bars.rows and page.inside.cell.character == "水"


def test_a_sentence_is_translated_with_its_cross_attention(user, tmp_path):
    (tmp_path / "pairs.tsv").write_text("".join(f"{word}\t{word[::-1].upper()}\n" for word in WORDS))
    data = sources.load(str(tmp_path / "pairs.tsv"), Reading(PairSchema)).schema
    project = with_hparams(with_data(CATALOG["transformer"].project, data), length=120, unit="steps")
    run = run_to_end(project)
    page = play(user, project.with_run(run).using(run))
    assert page.text.text == page.input.prompt.toPlainText()[::-1].upper() != ""
    user.fill(page.input.prompt, "abd")
    user.settle()
    assert page.text.text == "DBA" and page.inside.step.path.endswith("cross")
    seen = page.inspection.layer
    assert (seen.steps[seen.selected], seen.read[:3], page.inside.attention.weights.shape) == ("A", "abd", (4, 4))
    user.fill(page.input.prompt, "abcde")
    assert "sentences of up to 3" in page.input.remark.text()


def test_dropped_messages_are_learnt_and_one_is_classified_as_it_is_typed(user, tmp_path):
    (tmp_path / "sms.csv").write_text("".join(f"spam,win {word} now\nham,see you at {word}\n" for word in WORDS))
    user.open(with_hparams(CATALOG["text-classifier"].project, length=20, unit="steps"))
    user.drop_file(tmp_path / "sms.csv")
    user.settle()
    assert (user.window.page, user.project.data.labels) == ("Train", ("ham", "spam"))
    page = train_and_play(user)
    for message, label in {"WIN ace now": "spam", "See you at bed": "ham"}.items():
        user.fill(page.input.prompt, message)
        user.settle()
        assert (page.text.text, page.question.text()) == (message.lower(), f"Prediction: {label}")
    page.input.prompt.clear()
    user.settle()
    assert page.question.text() == "Prediction"


def test_a_dropped_text_resets_the_layers_that_stand_for_characters(user, tmp_path):
    (tmp_path / "mine.txt").write_text("Быть или не быть. " * 20, encoding="utf-8")
    page = play(user, CATALOG["char-lstm"].project)
    user.drop_file(tmp_path / "mine.txt")
    user.settle()
    user.press("Ctrl+4")
    assert not page.input.go.isEnabled() and page.train.isVisible() and not page.text.text
    page.input.prompt.clearFocus()
    user.press("Ctrl+Z")
    assert page.input.go.isEnabled()


def test_a_network_that_looks_ahead_cannot_start(user):
    project = CATALOG["char-lstm"].project
    user.open(project.with_graph(edits.configure(project.graph, node(project.graph, "lstm1").id, bidirectional=True)))
    user.press("Ctrl+3", "Ctrl+R")
    assert not user.workspace.training.job and "Turn Bidirectional off" in user.workspace.training.refusal
