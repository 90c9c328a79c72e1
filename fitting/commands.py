"""`python -m fitting`: makes the files that recall ships with."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import click

from fitting.regression import fit, outcomes
from fitting.repositories import collect_docs
from fitting.samples import LIKELY_WEIGHTS, PLAIN, Sample, collect
from fitting.tool_calls import refit_tool_calls
from memories.index.calibration import background_prompts, pack_background
from memories.index.models import Space
from memories.index.views import VIEWS_RECIPE
from providers.embedders.base import DEFAULT_MODEL, EmbedderConfig, Role
from providers.embedders.factory import embedder_for
from recall.evaluation.labelled import libraries_under
from recall.evaluation.measures import Outcome, figures
from recall.evaluation.report import bands_table, figures_table
from recall.pipeline.scoring import DOCS_WEIGHTS_FILE, WEIGHTS_FILE, Weights, fitted_scorer

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.group()
def main() -> None:
    """Make the files that recall ships with."""


@main.command()
@click.argument("sets", nargs=-1, type=FOLDER)
@click.option(
    "--agent",
    multiple=True,
    type=FOLDER,
    help="A set of a developer's notes, which counts for more. It needs likely prompts.",
)
@click.option("--test", multiple=True, type=FOLDER, help="A set to measure, but never to fit on.")
@click.option("--model", default=DEFAULT_MODEL, help="With another model, compare a refit and write nothing.")
def weights(sets: Sequence[Path], agent: Sequence[Path], test: Sequence[Path], model: str) -> None:
    """Refit the score, print cross-validated figures, and write the weights. Needs `lore up` for its database.

    A set is a labelled library, or a folder of them.
    """
    folders = dict.fromkeys([*agent, *sets, *test])

    def samples(space: Space | None) -> Iterator[Sample]:
        for folder in folders:
            yield from collect(folder.name, libraries_under(folder), space, agent_like=folder in agent)

    _refit(samples, {folder.name for folder in test}, model, docs=False)


@main.command()
@click.argument("sets", nargs=-1, required=True, type=FOLDER)
@click.option("--checkouts", required=True, type=FOLDER, help="Holds a clone for each set, named like it.")
@click.option("--model", default=DEFAULT_MODEL, help="With another model, compare a refit and write nothing.")
def docs(sets: Sequence[Path], checkouts: Path, model: str) -> None:
    """The same for the sections of repositories' docs. Run it after `weights`, which gives what docs cannot teach.

    A set is a folder with a queries.jsonl, whose lines are like {"query": "...", "answers": ["a phrase of the docs"]}.
    """

    def samples(space: Space | None) -> Iterator[Sample]:
        for folder in sets:
            yield from collect_docs(folder, checkouts.resolve() / folder.name, space)

    _refit(samples, set(), model, docs=True)


@main.command()
@click.argument("sets", nargs=-1, required=True, type=FOLDER)
@click.option("--checkouts", required=True, type=FOLDER, help="Holds a clone for each set, named like it.")
def tools(sets: Sequence[Path], checkouts: Path) -> None:
    """The same for tool calls. A set is a folder with an events.jsonl, as docs/developing.md describes."""
    refit_tool_calls(sets, checkouts.resolve())


def _refit(samples_in: Callable[[Space | None], Iterable[Sample]], tests: set[str], model: str, *, docs: bool) -> None:
    modes = {"with_meaning": open_scratch_space(model)} | ({"keywords_only": None} if model == DEFAULT_MODEL else {})
    fitted = {}
    for mode, space in modes.items():
        click.echo(f"\n== {mode}")
        samples = list(samples_in(space))
        training = [sample for sample in samples if sample.name not in tests]
        otherwise = getattr(fitted_scorer(), mode) if docs else None
        fitted[mode] = fit(training, otherwise)
        held_out = {
            name: fit([sample for sample in training if sample.name != name], otherwise)
            for name in {sample.name for sample in samples}
        }
        _report("Each set with weights that were fitted without it", samples, held_out)
        if model != DEFAULT_MODEL:
            shipped = fitted_scorer(docs=docs).with_meaning
            _report("With the weights that ship", samples, dict.fromkeys(held_out, shipped))
    if model == DEFAULT_MODEL:
        file = DOCS_WEIGHTS_FILE if docs else WEIGHTS_FILE
        file.write_text(json.dumps({mode: found.as_json() for mode, found in fitted.items()}, indent=2) + "\n")
        click.echo(f"\nWrote {file}")


@main.command()
def lexicon() -> None:
    """Build the lexicon again. Needs the `lexicon` extra. Refit the weights afterwards."""
    from fitting.lexicon import build_lexicon

    build_lexicon()


def open_scratch_space(model: str) -> Space:
    config = EmbedderConfig(model=model)
    embedder = embedder_for(config)
    embedder.prepare()
    background = embedder.embed(background_prompts(), Role.PROMPT)
    return Space(
        embedder=vars(config),
        recipe=VIEWS_RECIPE,
        dimension=background.shape[1],
        background=pack_background(background),
    )


def _report(title: str, samples: Iterable[Sample], weights_by_set: dict[str, Weights]) -> None:
    """The sets one by one, with likely prompts too, and each variant over all the sets that have it."""
    plain: dict[str, list[Outcome]] = {}
    varied: dict[str, list[Outcome]] = defaultdict(list)
    for sample in samples:
        found = outcomes(sample, weights_by_set[sample.name])
        if sample.variant == PLAIN:
            plain[sample.name] = found
        elif sample.variant in LIKELY_WEIGHTS:
            varied[f"{sample.name}, {sample.variant}"] = found
        varied[f"({sample.variant})"] += found
    table = figures_table({name: figures(found) for name, found in [*plain.items(), *sorted(varied.items())]})
    click.echo(f"{title}:\n{table}\n\n{bands_table([outcome for found in plain.values() for outcome in found])}")
