"""Runs side by side: making them differ in one thing, saying what differs, and going back to one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from operator import methodcaller

from explorer.core.errors import UserError
from explorer.core.settings import setting_text
from explorer.core.wording import choice_text, listing
from explorer.data.sources import title_of
from explorer.graph.plan import Step
from explorer.graph.planner import plan
from explorer.graph.weights import head_keys, untrained
from explorer.layers import PALETTE
from explorer.layers.activation import Activation, Maxout, Softmax
from explorer.project.fitting import with_data
from explorer.project.project import Project
from explorer.training.run import Run

ACTIVATION = "activation"
MOST_TRIALS = 12
_ACTIVATIONS = {
    kind.title.lower(): kind
    for kind in PALETTE
    if issubclass(kind, Activation) and not issubclass(kind, Softmax | Maxout)
}


def sweepable(project: Project) -> list[str]:
    """The names of what a sweep can vary, the most common first."""
    settings = [name for name in project.hparams.names_for(project.plan) if name not in ("unit", "device")]
    first = ["learning_rate", "optimizer", *[ACTIVATION] * bool(_hidden_activations(project))]
    return list(dict.fromkeys([*first, *settings]))


def usual_values(project: Project, setting: str) -> list[str]:
    """The values that a sweep of this setting suggests, as they would be typed."""
    if setting == ACTIVATION:
        return ["ReLU", "Tanh", "Sigmoid"]
    if choices := project.hparams.choices(setting):
        return list(map(choice_text, choices))
    now = getattr(project.hparams, setting)
    if isinstance(now, bool):
        return ["on", "off"]
    factors = (0.01, 0.1, 1, 10, 100) if setting == "learning_rate" else (0.25, 0.5, 1)
    values = (0, 1, 2) if setting == "seed" else [type(now)(now * each) for each in factors] if now else (0, 1)
    return list(dict.fromkeys(map(setting_text, values)))


def sweep_projects(project: Project, setting: str, typed: str) -> dict[str, Project]:
    """The project with each of the values, by a note that names it."""
    values = list(dict.fromkeys(filter(None, map(str.strip, re.split("[,;]", typed)))))
    if not 2 <= len(values) <= MOST_TRIALS:
        raise UserError(f"Give from 2 to {MOST_TRIALS} values, with commas between them.")
    if setting == ACTIVATION:
        return {value: _with_activation(project, value) for value in values}
    hparams = project.hparams
    name = "" if setting == "optimizer" else f"{hparams.title_of(setting)} "
    stored = {choice_text(choice): choice for choice in hparams.choices(setting)}
    changed = {value: hparams.changed(**{setting: stored.get(value, value)}) for value in values}
    return {name + choice_text(value): replace(project, hparams=each) for value, each in changed.items()}


def _hidden_activations(project: Project) -> list[Step]:
    at_the_end, kinds = head_keys(project.plan), _ACTIVATIONS.values()
    return [step for step in project.plan.in_use if type(step.node.layer) in kinds and step.key not in at_the_end]


def _with_activation(project: Project, title: str) -> Project:
    if not (kind := _ACTIVATIONS.get(title.lower())):
        raise UserError(f"There is no activation called {title}. Try {listing(list(_ACTIVATIONS), most=30)}.")
    graph = project.graph
    for step in _hidden_activations(project):
        graph = graph.edited_inside(step.trail, methodcaller("with_nodes", replace(step.node, layer=kind())))
    return project.with_graph(graph)


def differences(runs: Sequence[Run]) -> dict[str, list[str]]:
    """Each run's value of everything that is not the same in all the runs, by name."""
    facts = list(map(_facts, runs))
    names = dict.fromkeys(name for each in facts for name in each)
    rows = {name: [each.get(name, "–") for each in facts] for name in names}
    return {name: values for name, values in rows.items() if len(set(values)) > 1}


def _facts(run: Run) -> dict[str, str]:
    planned, hparams = plan(run.graph), run.hparams
    facts = {
        "Data": title_of(run.data.source),
        "Target": listing([each.name for each in run.data.targets]) or "none",
        "Parameters": f"{planned.parameters:,}",
        **{hparams.title_of(name).capitalize(): choice_text(hparams.text_of(name)) for name in hparams.names()},
    }
    for step in planned.in_use:
        layer = step.node.layer
        changed = [
            f"{layer.title_of(name)} {layer.text_of(name)}"
            for name, value in layer
            if name == layer.width_setting or value != type(layer).model_fields[name].default
        ]
        facts[step.path] = ", ".join([layer.heading, *changed, *["frozen"] * step.frozen])
    return facts


def restored(project: Project, run: Run) -> Project:
    """The project with the run's network, data, hyperparameters and best weights."""
    back = replace(project, graph=run.graph, data=run.data, hparams=run.hparams, trained=None, catalog_name=run.network)
    lacking = untrained(back.plan, project.pretrained.weights) if project.pretrained else []
    if {step.key for step in lacking} - head_keys(back.plan):
        back = replace(back, pretrained=None)
    return back.using(run)


def with_network_of(project: Project, other: Project) -> Project:
    """The other's graph, fitted to this one's data. The hyperparameters and the runs stay."""
    fitted = with_data(replace(other, trained=other.pretrained), project.data)
    swapped = replace(project, graph=fitted.graph, trained=fitted.trained)
    return replace(swapped, pretrained=other.pretrained, catalog_name=other.catalog_name)
