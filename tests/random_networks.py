"""Seeded random layers and edits, for the property tests."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal, get_args, get_origin

from explorer.core.errors import UserError
from explorer.graph import edits, grouping, layout, wiring
from explorer.graph.model import Block, Port, Wire
from explorer.graph.planner import plan
from explorer.graph.sketch import chain
from explorer.layers import PALETTE
from explorer.layers.ends import Input, Output
from explorer.layers.merge import Add, Concatenate, Multiply

KINDS = [kind for kind in PALETTE if kind not in (Input, Output)]


def random_shape(rng):
    spatial = rng.choice([0, 1, 1, 2, 2, 2, 2])
    return rng.choice([1, 2, 4, 6]), *(rng.randint(1, 12) for _ in range(spatial))


def random_layer(rng, kind):
    layer = kind()
    for name in kind.names():
        if rng.random() < 0.6 or name == kind.width_setting:
            for _ in range(4):
                with suppress(UserError):
                    layer = layer.changed(**{name: _random_value(rng, kind.model_fields[name].annotation)})
                    break
    return layer


def _random_value(rng, annotation):
    if get_origin(annotation) is Literal:
        return rng.choice(get_args(annotation))
    if annotation is bool:
        return rng.random() < 0.5
    if annotation is float:
        return round(rng.uniform(0.05, 0.9), 2)
    if annotation is int:
        return rng.choice([1, 2, 2, 3, 4])
    small = [rng.randint(0, 3), rng.randint(1, 4), (rng.randint(1, 4), rng.randint(1, 3))]
    return rng.choice([*small, *small, "same", "causal", (2, -1), (1, -1), rng.sample([1, 2, 3], 3), (2, 1)])


def random_edit(rng, whole):
    """An edit of any kind, at any depth. It may leave problems, as a user's would, or be refused."""
    trail = rng.choice([(), (), *((*trail, node.id) for trail, node in whole.walk() if isinstance(node.layer, Block))])
    return whole.edited_inside(trail, lambda graph: _edit(rng, graph))


def _edit(rng, graph):
    if not graph.wires:
        return graph.with_nodes(edits.new_node(graph, Input()))
    one, other, wire = rng.choice(graph.nodes), rng.choice(graph.nodes), rng.choice(graph.wires)
    start = rng.randrange(len(graph.nodes))
    some = [node.id for node in graph.ordered[start : start + rng.randint(1, 3)]]
    block = rng.choice(graph.of_kind(Block) or [one])

    def insert():
        new = edits.new_node(graph, random_layer(rng, rng.choice(KINDS)), one.position)
        if not new.inputs:
            merge = edits.new_node(graph, rng.choice([Add(), Multiply(), Concatenate()]))
            new = replace(new, layer=new.layer.changed(shape=rng.choice([(1,), (1, 1), (1, 1, 1)])))
            return wiring.connect(edits.add(graph, merge, *wire).with_nodes(new), Wire(Port(new.id), Port(merge.id, 1)))
        grown = edits.add(graph, new, *wire)
        if new.layer.output_count > 1:
            return wiring.connect(grown, Wire(Port(new.id, rng.randrange(new.layer.output_count)), wire.target))
        if new.layer.variadic:
            return wiring.connect(grown, Wire(rng.choice([wire, rng.choice(graph.wires)]).source, Port(new.id, 1)))
        return grown

    choices = {
        insert: 14,
        lambda: edits.remove(graph, [one.id]): 1,
        lambda: wiring.connect(graph, Wire(Port(one.id), wiring.free_input(other) or Port(other.id))): 1,
        lambda: wiring.disconnect(graph, wire.target): 0.3,
        lambda: edits.rename(graph, one.id, rng.choice(["a b", "class", "1st", "名前", "x", "forward", "<b>"])): 1,
        lambda: edits.paste(graph, edits.with_ids(edits.extract(graph, some)), (300, 0)): 0.5,
        lambda: grouping.group(graph, some): 3,
        lambda: grouping.ungroup(graph, block.id): 1,
        lambda: edits.configure(graph, block.id, repeat=rng.randint(1, 3)): 2,
        lambda: layout.arrange(graph): 0.5,
    }
    return rng.choices(list(choices), list(choices.values()))[0]()


def random_network(rng, edit_count=40):
    """A network without problems."""
    graph = chain(Input(shape=random_shape(rng)), Output())
    for _ in range(edit_count):
        with suppress(UserError):
            edited = plan(candidate := random_edit(rng, graph))
            if not edited.problems and not edited.obstacle and len(edited.inputs) == 1 and is_small(edited):
                graph = candidate
    return graph


def is_small(planned):
    return planned.activation_bytes < 2e6 and planned.parameters < 1e6
