import gc
import io
from dataclasses import replace
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from PIL import Image

from explorer.data.download import Remote
from explorer.interop.pretrained import PRETRAINED
from tests.helpers import run_to_end, tiny_cnn, with_hparams, write_idx


def pytest_collection_finish():
    """Spares each later garbage collection the walk through all of torch."""
    import torch._dynamo  # noqa: F401

    gc.freeze()


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NN_EXPLORER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NN_EXPLORER_STATE", str(tmp_path / "state"))


@pytest.fixture(scope="session")
def trained():
    """A small convolutional network that reads digits."""
    project = with_hparams(tiny_cnn(), length=300, unit="steps", learning_rate=0.01)
    run = run_to_end(project)
    return project.with_run(run).using(run)


@pytest.fixture
def idx_folder(tmp_path):
    """Forty 8×8 pictures, whose class is which half is bright."""
    labels = np.arange(40, dtype=np.uint8) % 2
    images = np.random.default_rng(0).integers(0, 60, (40, 8, 8), np.uint8)
    images[labels == 0, :4] += 150
    images[labels == 1, 4:] += 150
    write_idx(tmp_path / "halves", images, labels)
    return tmp_path / "halves"


@pytest.fixture
def publish(tmp_path):
    """Serves bytes from this machine, and gives the Remote that describes them."""
    site = tmp_path / "site"
    site.mkdir()
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site))
    thread = Thread(target=server.serve_forever, args=[0.01])
    thread.start()

    def published(name, content):
        (site / name).write_bytes(content)
        return Remote(f"http://127.0.0.1:{server.server_port}/{name}", len(content), sha256(content).hexdigest())

    yield published
    server.shutdown()
    server.server_close()
    thread.join()


@pytest.fixture
def published_squeezenet(publish, monkeypatch):
    """Stands a file on this machine in for SqueezeNet's published weights, and gives the model that is in it."""
    import torch
    import torchvision

    from tests.references import randomise

    model, content = randomise(torchvision.models.squeezenet1_1(), (3, 224, 224)), io.BytesIO()
    torch.save(model.state_dict(), content)
    record = replace(PRETRAINED["squeezenet1.1"], remote=publish("squeezenet.pth", content.getvalue()))
    monkeypatch.setitem(PRETRAINED, "squeezenet1.1", record)
    return model


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (6, 8, 3), np.uint8)).resize((640, 480)).save(
        tmp_path / "photo.png"
    )
    return tmp_path / "photo.png"
