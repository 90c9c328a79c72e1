from contextlib import nullcontext
from pathlib import Path

import click

from common.errors import Invalid
from common.text import clip
from loreproject.cli.terminal import console
from memories.index.spaces import serving_space
from memories.index.status import embedder_trouble
from memories.models import Node
from memories.uris import Uri
from providers.embedders.base import EmbedderError
from recall.block import inert
from recall.evaluation.labelled import LabelledLibrary, read_library
from recall.evaluation.measures import Outcome, figures, outcome_of, trace_of
from recall.evaluation.report import bands_table, figures_table
from recall.evaluation.scratch import scratch_library
from settings_app.services import current_settings


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--errors", is_flag=True, help="List each prompt that missed, or was shown something wrong.")
@click.option("--keywords-only", is_flag=True, help="Measure as if the embedder were down.")
def eval(folders: tuple[Path, ...], errors: bool, keywords_only: bool) -> None:
    """Measure recall on labelled prompts, with your model and settings. Nothing is written or logged.

    Each folder has queries.jsonl, with lines like {"query": "...", "relevant": ["project://shop/deploy"]}. They are
    asked of your library or, if the folder also has memories.jsonl, of a temporary library made from that.
    """
    libraries = [read_library(folder) for folder in folders]
    try:
        outcomes = {library.name: _measure(library, keywords_only) for library in libraries}
    except EmbedderError as error:
        raise click.ClickException(f"{error}\nWith --keywords-only, no embedder is needed.") from error
    everything = [outcome for of_library in outcomes.values() for outcome in of_library]
    for outcome in everything:
        if errors and (outcome.missed or outcome.wrong):
            _print_error(outcome)
    console.print(figures_table({name: figures(of_library) for name, of_library in outcomes.items()}))
    console.print(f"\n{bands_table(everything)}")


def _measure(library: LabelledLibrary, keywords_only: bool) -> list[Outcome]:
    settings, space = current_settings(), None if keywords_only else serving_space()
    if not (keywords_only or (space and space.dimension)):
        raise EmbedderError(embedder_trouble(space))
    with nullcontext() if library.memories is None else scratch_library(library.memories, space):
        labelled = {Uri.parse(uri) for case in library.cases for uri in case.relevant}
        if unknown := sorted(labelled - {node.uri for node in Node.objects.at(labelled).addresses()}):
            raise Invalid(
                f"{library.name} labels {unknown[0].quoted} as relevant, but there is no such memory. Correct it."
            )
        outcomes = []
        for case in library.cases:
            trace = trace_of(case, settings, keywords_only=keywords_only)
            if trace.degraded and not keywords_only:
                raise EmbedderError(trace.degraded)
            outcomes.append(outcome_of(case, trace))
    return outcomes


def _print_error(outcome: Outcome) -> None:
    scores = dict(outcome.best)
    console.print(clip(inert(outcome.case.query), 100))
    for label, uris in (("missed", outcome.case.relevant if outcome.missed else []), ("wrong ", outcome.wrong)):
        for uri in uris:
            console.print(f"  {label} {uri}" + (f" ({scores[uri]:.2f})" if uri in scores else ""))
