"""Writing, scoring what was written, and looking inside the networks that ship trained."""

import re

import numpy as np
import pytest
import torch

from explorer.core.errors import UserError
from explorer.core.paths import ASSETS
from explorer.data.text.characters import encode
from explorer.interop.catalog import CATALOG
from explorer.layers.attention import SelfAttention
from explorer.layers.recurrent import LSTM
from explorer.project.text.generation import generation_for
from explorer.project.text.inspection import Probe
from explorer.runtime.sampling import Sampling
from explorer.tasks.language.inspector import LanguageInspector
from explorer.tasks.translation.chrf import chrf
from tests.references import outputs_of

WRITERS = ["char-lstm", "gpt"]
LOGITS = np.log([0.6, 0.3, 0.1])
PLAYS = (ASSETS / "data" / "shakespeare.txt").read_text(encoding="utf-8")
UNSEEN = PLAYS[-20_000:]


def written(name, prompt="", **settings):
    job = generation_for(CATALOG[name].project, prompt, Sampling(**{"length": 40, **settings}))
    return "".join(token.text for token in job.work())


def number_after(word, name):
    return int(re.search(rf"{word} (\d+)", CATALOG[name].experiment)[1])


def logits_after_each(project, text):
    return outputs_of(project, torch.from_numpy(encode(text, project.data.vocabulary)).long()[None])[0][0]


def test_a_temperature_sharpens_the_draws():
    sampling = Sampling(temperature=0.5, seed=0)
    assert sampling.probabilities(LOGITS) == pytest.approx([0.783, 0.196, 0.022], abs=5e-4)
    generator = sampling.generator()
    draws = np.bincount([sampling.pick(LOGITS, generator) for _ in range(20_000)])
    assert draws / 20_000 == pytest.approx([0.783, 0.196, 0.022], abs=0.01)


@pytest.mark.parametrize(
    ("limit", "chances"),
    [
        ({"top_k": 2}, [2 / 3, 1 / 3, 0]),
        ({"top_k": 9}, [0.6, 0.3, 0.1]),
        ({"top_p": 0.9}, [2 / 3, 1 / 3, 0]),
        ({"top_p": 0.91}, [0.6, 0.3, 0.1]),
        ({"top_p": 0.01}, [1, 0, 0]),
        ({"top_k": 2, "top_p": 0.65}, [1, 0, 0]),
    ],
)
def test_top_k_and_top_p_keep_the_likeliest(limit, chances):
    assert Sampling(temperature=1, **limit).probabilities(LOGITS[::-1]) == pytest.approx(chances[::-1])


@pytest.mark.parametrize("name", WRITERS)
def test_temperature_0_is_greedy_and_one_near_it_is_valid(name):
    project, text = CATALOG[name].project, "KING.\n" + written(name, "KING.\n", temperature=0)
    likeliest = logits_after_each(project, text).argmax(dim=1)[5:-1]
    assert "".join(project.data.vocabulary[each] for each in likeliest) == text[6:]
    assert written(name, "KING.\n", temperature=0.01, seed=0)[:3] == text[6:9]


@pytest.mark.parametrize("name", WRITERS)
def test_the_bundled_weights_write_words_from_an_empty_prompt(name):
    text = written(name, length=500, seed=1)
    words, known = text.split(), set(PLAYS.split())
    assert len(text) == 500 and sum(word in known for word in words) > 0.75 * len(words)
    assert text.startswith(written(name, seed=1)) and not text.startswith(written(name, seed=2))
    assert CATALOG[name].weights_path.stat().st_size < 2_500_000


def test_unknown_characters_are_dropped_and_named():
    job = generation_for(CATALOG["gpt"].project, "Où 🎭", Sampling(length=5))
    assert (job.prompt, len(job.work())) == ("O ", 5)
    assert job.remark.startswith("Dropped “ù” and “🎭”")
    assert written("gpt", "日本", seed=3) == written("gpt", seed=3)


@pytest.mark.parametrize(("name", "message"), [("char-rnn", "train"), ("text-classifier", "cannot write")])
def test_a_network_that_cannot_write_says_why(name, message):
    with pytest.raises(UserError, match=message):
        written(name)


@pytest.mark.parametrize("name", WRITERS)
def test_an_inspection_predicts_as_the_writer_did_and_from_earlier_characters_only(name):
    project = CATALOG[name].project
    tokens = generation_for(project, "O ", Sampling(length=30, seed=0)).work()
    inspection = LanguageInspector(project)(Probe("O " + "".join(each.text for each in tokens), 22))
    probability = inspection.probabilities[inspection.labels.index(tokens[20].text)]
    assert probability == pytest.approx(tokens[20].confidence, abs=1e-4)
    assert len(inspection.gradients) == len(inspection.read) == 22
    assert inspection.gradients[-3:].mean() > inspection.gradients[:3].mean() > 0


def look(name, kind):
    """At the first layer of that kind, on a text that it has not learnt from."""
    project = CATALOG[name].project
    key = next(step.key for step in project.plan.in_use if isinstance(step.node.layer, kind))
    return LanguageInspector(project)(Probe(UNSEEN, 2000, layer=key)).layer


def test_the_head_that_gpts_description_names_reads_the_character_before():
    heads = look("gpt", SelfAttention).attention
    assert np.allclose(heads.sum(axis=2), 1, atol=1e-5) and not np.triu(heads, 1).any()
    assert heads[number_after("Head", "gpt") - 1].diagonal(-1).mean() > 0.7


def test_the_unit_that_the_lstms_description_names_counts_along_the_line():
    seen = look("char-lstm", LSTM)
    columns = [column for line in seen.steps.split("\n") for column in range(len(line) + 1)][1:]
    cell = seen.levels[0]["cell"][:, number_after("unit", "char-lstm") - 1]
    assert np.corrcoef(cell, columns)[0, 1] > 0.8


@pytest.mark.parametrize(
    ("answers", "references", "sacrebleus"),
    [
        (["Je suis très fatigué.", "Il pleut."], ["Je suis fatiguée.", "Il pleut des cordes."], 51.109422),
        (["", "Oui."], ["Va !", "Oui."], 75.328615),
        (["Absolument pas", "ab"], ["Non", "ba"], 19.047619),
        (["xyz"], ["abc"], 0),
    ],
)
def test_chrf_equals_sacrebleus(answers, references, sacrebleus):
    assert chrf(answers, references) == pytest.approx(sacrebleus)
