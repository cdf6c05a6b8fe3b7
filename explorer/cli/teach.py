"""The teach command."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.console import note, watch
from explorer.cli.options import with_weights
from explorer.engine.checkpoints import entry_with_weights
from explorer.engine.jobs import Worker
from explorer.engine.opening import open_network
from explorer.engine.teaching import Features, FetchBase, ReadFolders, Teach
from explorer.project import file
from explorer.wording import listing


def teach(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="One sub-folder of photos per class.")],
    out: Annotated[Path, typer.Option(help="The .nnx file to write.")],
    network: Annotated[str | None, typer.Option(help="A trained network to build on, instead of MobileNet v2.")] = None,
) -> None:
    """Teach a pretrained network your own classes."""
    file.require_writable(out)
    with closing(Worker("teaching")) as worker:
        recordings, skipped = watch(ReadFolders(folder), worker)
        for reason in skipped:
            note(f"Skipped {reason}")
        recordings.choice()  # refuses before anything is downloaded
        if network:
            base = open_network(network).project
            base = with_weights(base, not base.learnt and bool(entry_with_weights(base)), None)
        else:
            base, remark = watch(FetchBase(), worker)
            note(remark)
        project = replace(base, recordings=recordings)
        head = watch(Teach(project, Features()), worker)
    file.save(head.into(project), out)
    print(f"{head.summary}: {listing(head.data.labels, most=20)}.")
    note(f"Saved {out}.")
