import argparse
import collections
import os
import subprocess
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest
import safetensors.torch
import timm
import torch
import torchvision
from torch import nn

from explorer.core.errors import UserError
from explorer.data import sources
from explorer.data.images.preprocessing import Preprocessing
from explorer.data.schemas import ImageSchema
from explorer.data.seen import Seen
from explorer.graph import edits
from explorer.graph.weights import head_keys
from explorer.interop.assembly import project_from
from explorer.interop.catalog import CATALOG
from explorer.interop.checkpoints import load_weights
from explorer.interop.export_file import export
from explorer.interop.opening import open_network
from explorer.interop.pytorch.tracing import trace
from explorer.layers.activation import ReLU
from explorer.layers.dense import Dense
from explorer.layers.shaping import Flatten
from explorer.project import file
from explorer.project.fitting import with_data
from explorer.project.interpretation import interpreted, with_labels, with_sigmoid
from explorer.runtime.module import Network
from tests.helpers import digits_project, same_weights
from tests.references import assert_same, outputs_of, randomise, two_inputs, with_random_weights

DIGIT, PHOTO = (1, 28, 28), (3, 224, 224)
NUMBERS = tuple("0123456789")


@pytest.fixture
def load(tmp_path):
    def loaded(project, stored, suffix=".pt", **options):
        save = safetensors.torch.save_file if suffix == ".safetensors" else torch.save
        save(stored, tmp_path / f"weights{suffix}", **options)
        return load_weights(project, tmp_path / f"weights{suffix}")

    return loaded


def assert_answers_as(project, model, shape=DIGIT):
    project.require_usable()
    with torch.no_grad():
        assert_same(outputs_of(project, two_inputs(shape)), [model(two_inputs(shape))])


def perceptron(*names, classes=10):
    """Four dense layers, of which the middle two have the same shape."""
    sizes, layers = [(784, 16), (16, 16), (16, 16), (16, classes)], {"flatten": nn.Flatten()}
    for name, size in zip(names or ("fc1", "fc2", "fc3", "fc4"), sizes, strict=True):
        layers |= {f"before_{name}": nn.ReLU(), name: nn.Linear(*size)}
    return randomise(nn.Sequential(collections.OrderedDict(layers)), DIGIT)


def drawn(*names):
    project = digits_project(Flatten(), *(each for units in (16, 16, 16, 10) for each in (ReLU(), Dense(units=units))))
    graph = project.graph
    for node, name in zip(graph.of_kind(Dense), names, strict=False):
        graph = graph.with_nodes(replace(node, name=name))
    return project.with_graph(graph)


@pytest.mark.parametrize("suffix", [".pt", ".safetensors"])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (("first", "extra", "hidden", "out"), ("inp", "extra", "hidden", "out")),
        (("first", "extra", "second", "out"), ("inp", "extra", "hidden", "out")),
        ((), ("fc1", "fc2", "fc3", "fc4")),
        ((), ("1", "3", "11", "13")),
        ((), ("dense0", "dense1", "dense2", "dense3")),
        (("first", "fc3", "fc2", "last"), ("fc1", "fc3", "fc2", "fc4")),
    ],
)
def test_names_decide_whatever_the_order_in_the_file(load, ours, theirs, suffix):
    model = perceptron(*theirs)
    assert_answers_as(load(drawn(*ours), dict(reversed(model.state_dict().items())), suffix), model)


@pytest.mark.parametrize(
    ("theirs", "candidates"),
    [
        (("inp", "hidden", "extra", "out"), "extra and hidden"),
        (("fc1", "fc4", "fc2", "fc3"), "fc2 and fc4"),
        (("inp", "stem", "dense2", "out"), "dense2 and stem"),
        (("conv1", "fc_b", "fc_a", "fc"), "fc_a and fc_b"),
    ],
)
def test_layers_that_nothing_tells_apart_are_refused_with_the_candidates(load, theirs, candidates):
    with pytest.raises(UserError, match=f"{candidates} have the same shapes.* dense2 and dense3"):
        load(drawn(), perceptron(*theirs).state_dict())


def test_what_is_missing_or_left_over_is_named(load):
    state = perceptron().state_dict()
    with pytest.raises(UserError, match="conv1 needs a weight of 6×1×5×5"):
        load(CATALOG["lenet5"].project, state)
    with pytest.raises(UserError, match="no layer for spare"):
        load(drawn(), state | {"spare.weight": torch.ones(3, 3)})


def prefixed(prefix, state):
    return {prefix + name: tensor for name, tensor in state.items()}


class Settings(dict):
    pass


EXTRAS = {
    "args": argparse.Namespace(rate=0.1, out=Path("runs"), data=PureWindowsPath("C:/data")),
    "best": np.float64(0.9),
    "losses": np.arange(5.0),
    "rng": np.random.default_rng(0),
    "history": collections.defaultdict(list, loss=[np.float32(1)]),
    "recent": collections.deque([1, 2]),
    "settings": Settings(depth=3),
    "optimizer": {"state": {0: {"exp_avg": torch.ones(3)}}, "param_groups": [{"lr": 0.1}]},
}


@pytest.mark.parametrize(
    "wrap",
    [
        lambda state: {"epoch": 3, "net": state},
        lambda state: {"my_own_key": state},
        lambda state: {"model": state, **EXTRAS},
        lambda state: {"state": {"model_state_dict": prefixed("_orig_mod.", state)}},
        lambda state: {"state_dict": prefixed("model.", state) | {"criterion.weight": torch.ones(10)}},
        lambda state: prefixed("module.", state) | {"n_averaged": torch.tensor(4)},
        lambda state: prefixed("module.backbone.", {name: tensor.double() for name, tensor in state.items()}),
    ],
)
@pytest.mark.parametrize("is_zip", [True, False])
def test_a_checkpoint_loads_as_training_scripts_save_it(load, wrap, is_zip):
    names = ("a", "c", "b", "d")
    model = perceptron(*names)
    assert_answers_as(load(drawn(*names), wrap(model.state_dict()), _use_new_zipfile_serialization=is_zip), model)


def test_of_two_sets_of_weights_the_usual_one_is_taken_and_named(load):
    model = perceptron()
    state, other = model.state_dict(), {name: 2 * tensor for name, tensor in model.state_dict().items()}
    project = load(drawn(), {"ema": other, "model": state})
    assert_answers_as(project, model)
    assert "under model, not ema" in project.origin
    with pytest.raises(UserError, match="under teacher and student"):
        load(drawn(), {"teacher": other, "student": state})


class Trap:
    def __init__(self, *call):
        self.call = call

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize(
    "trap",
    [
        lambda path: Trap(path.touch, ()),
        lambda path: Trap(os.mkdir, (str(path),)),
        lambda path: Trap(exec, (f"open({str(path)!r}, 'w')",)),
        lambda path: Trap(subprocess.call, (["touch", str(path)],)),
    ],
)
@pytest.mark.parametrize("is_zip", [True, False])
def test_a_pickle_with_code_is_refused_and_runs_nothing(load, trap, is_zip, tmp_path):
    stored = {"model": perceptron().state_dict(), "extra": trap(tmp_path / "sprung")}
    with pytest.raises(UserError, match="holds more than weights"):
        load(drawn(), stored, _use_new_zipfile_serialization=is_zip)
    assert not (tmp_path / "sprung").exists()


def test_an_unknown_function_in_a_pickle_is_not_called(load, tmp_path):
    load(drawn(), {"model": perceptron().state_dict(), "extra": Trap(np.save, (str(tmp_path / "sprung.npy"), 1))})
    assert not (tmp_path / "sprung.npy").exists()


@pytest.mark.parametrize("is_zip", [True, False])
def test_a_file_that_was_cut_short_is_refused(is_zip, tmp_path):
    torch.save(perceptron().state_dict(), path := tmp_path / "cut.pt", _use_new_zipfile_serialization=is_zip)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(UserError, match="is damaged"):
        load_weights(drawn(), path)


def test_a_whole_model_is_refused(load):
    with pytest.raises(UserError, match=r"Save model\.state_dict\(\)"):
        load(drawn(), perceptron())


@pytest.mark.parametrize(("name", "classes"), [("squeezenet1.1", 2), ("resnet18", 256), ("mobilenet-v2", 3)])
def test_the_head_is_fitted_to_the_checkpoints_classes(load, name, classes):
    model = torchvision.models.get_model(name.replace(".", "_").replace("-", "_"), num_classes=classes)
    project = load(CATALOG[name].project, prefixed("model.", randomise(model, PHOTO).state_dict()), ".safetensors")
    assert_answers_as(project, model, PHOTO)
    assert project.data.labels == tuple(map(str, range(classes)))


def test_a_librarys_naming_holds_when_the_preset_was_rearranged(load):
    model, project = randomise(torchvision.models.resnet18(), PHOTO), CATALOG["resnet18"].project
    graph = project.graph
    for trail, node in project.graph.walk():
        if trail:
            graph = graph.edited_inside(trail, lambda inner: type(inner)(inner.nodes[::-1]))
        graph = graph.edited_inside(trail, lambda inner, node=node: edits.rename(inner, node.id, node.id))
    project = load(project.with_graph(graph), model.state_dict())
    assert_answers_as(project, model, PHOTO)
    assert project.data.labels[1] == "goldfish"


@pytest.mark.parametrize("name", ["repvgg_a0", "hrnet_w18_small"])
def test_an_imported_model_loads_its_own_state_dict_after_saving(load, name, tmp_path):
    shape = (3, 64, 64)
    assembly = trace(timm.create_model(name), shape)
    file.save(project_from(assembly, (), Preprocessing("photo", shape, (0.5,), (0.5,)), None), tmp_path / "model.nnx")
    model = randomise(timm.create_model(name, num_classes=5), shape)
    assert_answers_as(load(file.load(tmp_path / "model.nnx"), model.state_dict()), model, shape)


def test_an_imported_model_scales_pictures_as_its_library_does(load):
    project = load(open_network("timm:test_resnet").project, timm.create_model("test_resnet").state_dict())
    assert project.trained.preprocessing.mean == (0.5, 0.5, 0.5)


def state_of(project):
    """As another tool would name it."""
    return Network(project.plan).state_dict()


@pytest.mark.parametrize("name", ["small-cnn", "two-heads"])
def test_foreign_weights_do_not_take_a_presets_labels(load, name):
    project = with_data(CATALOG[name].project, sources.schema_of("fashion-mnist"))
    project = replace(project, catalog_name="small-cnn")
    loaded = load(project, state_of(project))
    assert loaded.data.labels == NUMBERS
    assert loaded.is_usable
    assert loaded.trained.seen is None


def test_foreign_weights_keep_the_labels_of_the_users_own_data_and_say_so(load, idx_folder):
    data = replace(sources.load(str(idx_folder)).schema, labels=("top", "bottom"))
    project = with_random_weights(with_data(CATALOG["mlp"].project, data))
    loaded = load(project, state_of(project))
    assert loaded.data == data
    assert "assuming this project's labels" in loaded.origin


def test_labels_in_a_checkpoint_are_used(load):
    stored = {"model": perceptron(classes=2).state_dict(), "class_to_idx": {"dog": 1, "cat": 0}}
    assert load(drawn(), stored).data.labels == ("cat", "dog")


def test_our_own_weights_bring_their_labels_input_preprocessing_and_samples(tmp_path):
    data = ImageSchema(str(tmp_path / "private"), ("ant", "bee", "wasp"), (3, 40, 40))
    project = with_random_weights(with_data(CATALOG["small-cnn"].project, data))
    seen = Seen()
    project = replace(project, trained=replace(project.trained, seen=seen))
    export(project, "insects", tmp_path / "insects.safetensors")
    loaded = load_weights(CATALOG["small-cnn"].project, tmp_path / "insects.safetensors")
    assert same_weights(loaded.require_usable().weights, project.weights)
    assert loaded.data.labels == data.labels
    assert loaded.plan.input_shape == (3, 40, 40)
    assert loaded.trained.preprocessing == project.trained.preprocessing
    assert loaded.trained.seen.to_text() == seen.to_text()
    assert b"private" not in (tmp_path / "insects.safetensors").read_bytes()
    assert load_weights(project, tmp_path / "insects.safetensors").data == data


def test_our_own_weights_bring_a_tables_schema(tmp_path):
    entry = next(entry for entry in CATALOG.values() if entry.data.source == "penguins")
    project = with_random_weights(entry.project)
    export(project, "penguins", tmp_path / "penguins.safetensors")
    elsewhere = with_data(entry.project, sources.schema_of(sources.points.WAVE))
    loaded = load_weights(elsewhere, tmp_path / "penguins.safetensors")
    assert loaded.require_usable().data == project.data


@pytest.mark.parametrize(
    "wrap",
    [
        lambda body, head: prefixed("model.", body) | prefixed("classifier.", head),
        lambda body, head: {"state_dict": prefixed("net.", body) | prefixed("classifier.", head)},
        lambda body, head: {"ema": prefixed("model.", body) | prefixed("classifier.", head)},
        lambda body, head: prefixed("backbone.", body) | prefixed("classifier.", head),
        lambda body, head: {"model": body, "classifier": head},
    ],
)
def test_a_head_beside_the_model_is_not_dropped(load, wrap):
    with pytest.raises(UserError, match=r"no layer for classifier\.$"):
        load(drawn(), wrap(perceptron().state_dict(), nn.Linear(10, 2).state_dict()))


def test_buffers_beside_the_model_are_named(load):
    buffers = {"mean": torch.ones(1, 3, 1, 1), "std": torch.ones(1, 3, 1, 1)}
    project = load(drawn(), {"state_dict": prefixed("model.", perceptron().state_dict()) | buffers})
    assert "leaving out its mean and std" in project.origin


def test_extras_are_blamed_and_not_the_head(load):
    extras = {"temperature": torch.ones(1), "aux.weight": torch.ones(5, 16)}
    with pytest.raises(UserError, match="no layer for temperature and aux"):
        load(drawn(), perceptron(classes=3).state_dict() | extras)


@pytest.mark.parametrize("value", [torch.nan, torch.inf])
def test_weights_that_are_not_finite_are_refused(load, value):
    with pytest.raises(UserError, match="dense4 hold NaN or infinity"):
        load(drawn(), perceptron().state_dict() | {"fc4.bias": torch.full((10,), value)})


@pytest.mark.parametrize(
    "extras",
    [
        {"classes": np.array(["cat", "hündin"])},
        {"classes": np.array(["cat", "hündin"], object)},
        {"classes": list(np.array(["cat", "hündin"]))},
        {"idx_to_class": {1: "hündin", 0: "cat"}},
        {"hyper_parameters": Settings(classes=["cat", "hündin"])},
        {"args": argparse.Namespace(class_names=["cat", "hündin"])},
    ],
)
@pytest.mark.parametrize("is_zip", [True, False])
def test_labels_are_found_however_they_are_stored(load, extras, is_zip):
    stored = {"model": perceptron(classes=2).state_dict(), **extras}
    assert load(drawn(), stored, _use_new_zipfile_serialization=is_zip).data.labels == ("cat", "hündin")


@pytest.mark.parametrize(("from_scratch", "mean"), [(True, (0.485, 0.456, 0.406)), (False, (0.5, 0.5, 0.5))])
def test_a_googlenet_from_scratch_has_imagenets_scaling(load, from_scratch, mean):
    model = torchvision.models.googlenet(num_classes=4, aux_logits=from_scratch, init_weights=False)
    assert load(CATALOG["googlenet"].project, model.state_dict()).trained.preprocessing.mean == mean


def test_our_own_weights_bring_or_remove_a_last_sigmoid(load, tmp_path):
    model = perceptron()
    plain = load(drawn(), model.state_dict())
    export(plain, "plain", tmp_path / "plain.safetensors")
    export(with_sigmoid(plain), "tags", tmp_path / "tags.safetensors")
    tags = load_weights(drawn(), tmp_path / "tags.safetensors")
    assert_answers_as(tags, nn.Sequential(model, nn.Sigmoid()))
    assert_answers_as(load_weights(tags, tmp_path / "plain.safetensors"), model)


def test_our_own_weights_bring_a_single_logit_with_two_labels(load, tmp_path):
    project = with_labels(load(drawn(), perceptron(classes=1).state_dict()), ("no", "yes"))
    export(project, "binary", tmp_path / "binary.safetensors")
    assert load_weights(drawn(), tmp_path / "binary.safetensors").require_usable().data.labels == ("no", "yes")


@pytest.fixture(params=[".safetensors", ".onnx"])
def reloaded(request, tmp_path):
    def again(project):
        export(project, "model", path := tmp_path / f"model{request.param}")
        return open_network(str(path)).project if request.param == ".onnx" else load_weights(drawn(), path)

    return again


def test_layers_that_were_exported_untrained_stay_untrained(load, reloaded):
    project = load(drawn(), perceptron().state_dict())
    project = project.with_weights(
        {key: held for key, held in project.weights.items() if key not in head_keys(project.plan)}
    )
    with pytest.raises(UserError, match=r"^dense4 has not been trained"):
        reloaded(project).require_usable()


def test_an_assumption_survives_an_export_until_it_is_confirmed(load, reloaded):
    project = load(drawn(), perceptron().state_dict())
    assert reloaded(project).origin.endswith("assuming this network's usual scaling")
    assert "assuming" not in reloaded(interpreted(project, scaling="0-1")).origin
