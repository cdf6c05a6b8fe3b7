"""The generate command."""

from typing import Annotated

import typer

from explorer.cli.console import note
from explorer.cli.options import NetworkName, given
from explorer.interop.opening import open_network
from explorer.project.text.generation import generation_for
from explorer.runtime.sampling import Sampling


def generate(
    network: NetworkName,
    prompt: Annotated[str, typer.Option(help="What to go on from, or to translate.")] = "",
    length: Annotated[int | None, typer.Option(help="How many characters to write.")] = None,
    temperature: Annotated[float | None, typer.Option(help="0 is greedy; higher is wilder.")] = None,
    top_k: Annotated[int | None, typer.Option(help="Choose among this many characters only.")] = None,
    top_p: Annotated[float | None, typer.Option(help="Choose among the fewest with this much probability.")] = None,
    seed: Annotated[int | None, typer.Option(help="Gives the same text every time.")] = None,
) -> None:
    """Write on from a prompt, or translate it."""
    sampling = Sampling().changed(**given(length=length, temperature=temperature, top_k=top_k, top_p=top_p, seed=seed))
    project = open_network(network).project
    job = generation_for(project, prompt, sampling)
    note(f"Weights: {project.origin}")
    note(job.remark)
    print(job.prefix, end="")
    for token in job.stream():
        print(token.text, end="", flush=token.text.isspace())
    print()
