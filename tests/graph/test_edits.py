from itertools import combinations

import pytest
from pydantic import ValidationError

from explorer.core.errors import UserError
from explorer.graph import edits, grouping, layout, storage, wiring
from explorer.graph.model import Port, Wire
from explorer.graph.planner import plan
from explorer.graph.sketch import Sketch, chain
from explorer.interop.catalog import CATALOG
from explorer.layers.activation import ReLU, Tanh
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.merge import Add, Concatenate
from tests.helpers import feeders, names, node


@pytest.fixture
def skip():
    sketch = Sketch()
    x = sketch.add(Input(shape=(4,)))
    sketch.chain(sketch.add(Add(), sketch.chain(x, Dense(units=4), ReLU()), x), Output())
    return sketch.graph()


def ids(graph, *wanted):
    return [node(graph, name).id for name in wanted]


def wire(graph, source, target, slot=0):
    return Wire(Port(node(graph, source).id), Port(node(graph, target).id, slot))


def overlapping(graph):
    return [
        (a.name, b.name)
        for a, b in combinations(graph.nodes, 2)
        if abs(a.position[0] - b.position[0]) < layout.NODE_WIDTH
        and abs(a.position[1] - b.position[1]) < layout.NODE_HEIGHT
    ]


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("relu1", "dense1", "loop: dense1 already feeds relu1"),
        ("relu1", "relu1", "cannot feed itself"),
        ("output", "relu1", "Nothing comes out of output"),
        ("relu1", "input", "input takes no input"),
    ],
)
def test_an_illegal_wire_is_refused_with_the_reason(skip, source, target, reason):
    with pytest.raises(UserError, match=reason):
        wiring.connect(skip, wire(skip, source, target))


def test_deleting_layers_heals_the_chain():
    graph = chain(Input(), ReLU(), Tanh(), ReLU(), Output())
    assert feeders(edits.remove(graph, ids(graph, "relu1", "tanh1")), "relu2") == ["input"]


def test_a_merge_grows_and_shrinks_with_its_wires(skip):
    wider = wiring.connect(skip, wire(skip, "dense1", "add1", slot=2))
    assert feeders(wider, "add1") == ["relu1", "input", "dense1"]
    narrower = wiring.disconnect(wider, Port(node(skip, "add1").id, 1))
    assert feeders(narrower, "add1") == ["relu1", "dense1"]


def test_an_inserted_layer_stays_put_and_its_neighbours_make_room():
    graph = chain(Input(), ReLU(), Tanh(), Output())
    new = edits.new_node(graph, Dense(), (0, 1.5 * layout.ROW))
    graph = edits.add(graph, new, *wire(graph, "relu1", "tanh1"))
    assert [each.name for each in sorted(graph.nodes, key=lambda each: each.position[1])] == names(graph)
    assert graph[new.id].position == new.position
    assert not overlapping(graph)


def test_a_grouped_skip_has_one_input_and_repeats_with_new_weights(skip):
    grouped = grouping.group(skip, ids(skip, "dense1", "relu1", "add1"))
    assert names(grouped) == ["input", "block1", "output"]
    assert feeders(grouped, "block1") == ["input"]
    repeated = edits.configure(grouped, node(grouped, "block1").id, repeat=3)
    assert plan(repeated).parameters == 3 * 20
    flat = grouping.ungroup(repeated, node(grouped, "block1").id)
    assert len(flat.of_kind(Add)) == 3
    assert not overlapping(flat)


def test_a_selection_with_a_gap_cannot_be_grouped(skip):
    with pytest.raises(UserError, match="leaves the selection and comes back"):
        grouping.group(skip, ids(skip, "dense1", "add1"))


def test_a_block_that_cannot_feed_itself_cannot_repeat(skip):
    grouped = grouping.group(skip, ids(skip, "relu1", "add1"))
    with pytest.raises(UserError, match="as many outputs as inputs"):
        edits.configure(grouped, node(grouped, "block1").id, repeat=2)


def test_a_pasted_piece_keeps_its_own_wires_only(skip):
    piece = edits.with_ids(edits.extract(skip, ids(skip, "dense1", "relu1")))
    pasted = edits.paste(skip, piece, (300, 0))
    assert (feeders(pasted, "dense2"), feeders(pasted, "relu2")) == ([None], ["dense2"])


def test_a_name_cannot_be_empty_or_taken(skip):
    for name in ("  ", "relu1"):
        with pytest.raises(UserError):
            edits.rename(skip, node(skip, "dense1").id, name)


def test_layout_keeps_nodes_apart():
    sketch = Sketch()
    x = sketch.add(Input())
    for _ in range(8):
        x = sketch.add(Concatenate(), *(sketch.chain(x, *[ReLU()] * length) for length in (1, 3, 2, 1)))
    for graph in (sketch.graph(), *(entry.graph() for entry in CATALOG.values())):
        assert not overlapping(graph)


def test_a_stored_graph_with_a_loop_is_refused(skip):
    text = storage.to_json(skip).replace(
        b'[["%s"' % node(skip, "input").id.encode(), b'[["%s"' % node(skip, "add1").id.encode()
    )
    with pytest.raises(ValidationError, match="has a loop"):
        storage.from_json(text)
