import pytest

from explorer.data.download import fetch
from explorer.errors import Cancelled, UserError

CONTENT = bytes(range(256)) * 4096


def test_a_download_reports_progress_and_happens_once(publish, tmp_path):
    remotes, shares = [publish("a.bin", CONTENT), publish("b.bin", CONTENT)], []
    fetch(remotes, tmp_path / "got", lambda share, _: shares.append(share))
    assert (tmp_path / "got" / "b.bin").read_bytes() == CONTENT
    assert shares == sorted(shares) and shares[0] < 0.5 and shares[-1] == 1
    fetch(remotes, tmp_path / "got", lambda *_: pytest.fail("fetched again"))


def cancel(share, text):
    raise Cancelled


@pytest.mark.parametrize(
    ("change", "progress", "error", "message"),
    [
        (lambda remote: remote._replace(sha256="0" * 64), print, UserError, "wrong checksum"),
        (lambda remote: remote._replace(url=f"{remote.url}.gone"), print, UserError, "from 127.0.0.1: File not found"),
        (lambda remote: remote, cancel, Cancelled, None),
    ],
)
def test_a_failed_or_cancelled_download_leaves_nothing(publish, tmp_path, change, progress, error, message):
    with pytest.raises(error, match=message):
        fetch([change(publish("a.bin", CONTENT))], tmp_path / "got", progress)
    assert not list((tmp_path / "got").iterdir())
