"""A task owns its training step. The proof is a GAN, which has two optimizers and runs parts of its graph."""

from dataclasses import replace

import pytest
import torch
from torch.nn.functional import cross_entropy

from explorer.graph.sketch import Sketch, chain_block
from explorer.interop.catalog import CATALOG
from explorer.layers.activation import LeakyReLU
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.training import trainer
from explorer.training.evaluation import Evaluation, Preview
from explorer.training.supervised import Supervised
from tests.helpers import interrupted, run_to_end, same_weights, steps, trainer_for

GROUPS = ("generator", "discriminator")
CENTRE = torch.tensor([2.0, -1.0])


class GAN(Supervised):
    """Its real samples are the table's points, moved to CENTRE."""

    def setup(self):
        super().setup()
        self.generator, self.discriminator = (self.network.part(*self.plan.entry_point(name)) for name in GROUPS)

    def prepared(self, samples, training=False):
        return samples + CENTRE

    def parameter_groups(self):
        owned = [(step.path, each) for step, layer in self.network.pairs() for each in layer.parameters()]
        return {name: [each for path, each in owned if path.startswith(name)] for name in GROUPS}

    def training_step(self, batch, optimize):
        (real,) = batch.inputs
        noise, is_real = torch.randn_like(real), torch.ones(len(real), dtype=torch.long)
        fake = self.generator(noise)[0].detach()
        judging = optimize(
            "discriminator",
            lambda: self.discriminator(torch.cat([real, fake])),
            loss_named("loss", torch.cat([is_real, 1 - is_real])),
        )
        return judging | optimize("generator", lambda: self.network(noise), loss_named("generator_loss", is_real))

    def evaluate(self, split, check):
        with self.network.inferring():
            (fake,) = self.generator(torch.from_numpy(self.rng().normal(size=(500, 2))).float())
        distance = (fake.mean(dim=0) - CENTRE).norm().item()
        return Evaluation({"distance": distance}, -distance, split=split)

    def preview(self):
        return Preview()


def loss_named(name, targets):
    def loss(outputs):
        value = cross_entropy(outputs[0], targets)
        return value, {name: value.detach()}

    return loss


@pytest.fixture
def gan(monkeypatch):
    def task_for(plan, dataset, preprocessing, device, hparams):
        return GAN(plan, dataset, device, hparams, preprocessing)

    monkeypatch.setattr(trainer, "task_for", task_for)
    sketch = Sketch()
    x = sketch.add(Input(shape=(2,)))
    for name in GROUPS:
        x = sketch.add(chain_block(name, Dense(units=16), LeakyReLU(), Dense(units=2)), x, name=name)
    sketch.add(Output(), x)
    return replace(CATALOG["playground"].untrained, graph=sketch.graph())


def test_the_generator_learns_where_the_real_samples_are(gan):
    run = run_to_end(steps(gan, 600, optimizer="adam", learning_rate=0.005, momentum=0.5))
    assert run.curves["validation distance"][-1, 1] < 0.2 * CENTRE.norm()
    assert {"training loss", "training generator_loss"} <= run.curves.keys()


@pytest.mark.parametrize("optimizer", ["adam", "sgd", "line-search", "hessian-free"])
def test_a_stopped_run_with_two_optimizers_resumes_exactly(gan, optimizer, tmp_path):
    project = steps(gan, 12, optimizer=optimizer)
    unbroken, resumed = run_to_end(project), interrupted(project, 5, tmp_path / "half.nnx")
    assert resumed.checkpoint.optimizers.keys() == {*GROUPS}
    assert same_weights(resumed.checkpoint.weights, unbroken.checkpoint.weights)


@pytest.mark.parametrize("optimizer", ["adam", "lbfgs"])
def test_an_optimizer_changes_its_own_group_alone(gan, optimizer):
    training = trainer_for(steps(gan, 1, optimizer=optimizer))
    task = training.task
    before = task.network.snapshot()
    loss = loss_named("loss", torch.ones(8, dtype=torch.long))
    task.training_step = lambda _, optimize: optimize("generator", lambda: task.network(torch.randn(8, 2)), loss)
    training.step()
    after = task.network.snapshot()
    changed = {task.plan.by_key[key].path for key in before if (before[key]["weight"] != after[key]["weight"]).any()}
    assert changed == {"generator.dense1", "generator.dense2"}


def test_the_layer_statistics_have_the_gradient_norms_of_both_groups(gan):
    run = run_to_end(steps(gan, 10))
    measured = {key for key, each in run.statistics.items() if each.gradient_norm}
    assert measured == run.checkpoint.weights.keys()
