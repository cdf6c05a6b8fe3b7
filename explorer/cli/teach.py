"""The teach command."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.console import note, note_skipped, watch
from explorer.cli.options import Force, with_weights
from explorer.cli.saving import output_at, rescue
from explorer.core.errors import UserError
from explorer.core.jobs import Worker
from explorer.core.wording import listing
from explorer.interop.checkpoints import entry_with_weights
from explorer.interop.opening import open_network
from explorer.tools.teaching.teaching import Features, FetchBase, ReadFolders, Teach


def teach(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder or zip with a sub-folder for each class.")],
    out: Annotated[Path, typer.Option(help="The .nnx file to write.")],
    network: Annotated[str | None, typer.Option(help="A trained network to build on, instead of MobileNet v2.")] = None,
    force: Force = False,
) -> None:
    """Teach a pretrained network your own classes."""
    output = output_at(out, force, [folder, network])
    with closing(Worker("teaching")) as worker:
        imported = watch(ReadFolders(folder), worker)
        recordings = imported.recordings
        recordings.schema()  # refuses before anything is downloaded
        sizes = [f"{name} ({len(recordings.samples(name)):,})" for name in recordings.names]
        note(" ".join([f"Classes: {listing(sizes, most=20)}.", *imported.notes]))
        note_skipped(imported.skipped)
        if network:
            base = open_network(network).project
            base = with_weights(base, not base.trained and bool(entry_with_weights(base)), None)
        else:
            base, remark = watch(FetchBase(), worker)
            note(remark)
        project = replace(base, recordings=recordings)
        head = watch(Teach(project, Features(), imported.test), worker)
    note(head.caveat)
    print(f"{head.summary}: {listing(head.data.labels, most=20)}.")
    try:
        output.save(head.into(project))
    except UserError as failure:
        raise rescue(head.into(project), out, failure) from None
    note(f"Saved {output.path}.")
