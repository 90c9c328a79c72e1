"""`python -m benchmarks.hints [FILE...]`: which prompts get a hint to save, and how long it takes to tell.

Each line of lasting/held_out*.txt and lasting/development.txt should get one, and no line of lasting/ordinary.txt.
A FILE is a queries.jsonl of further prompts that should get none.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import click

from agents.lasting import is_remark, states_something_lasting
from benchmarks.timing import time_calls
from loreproject.cli.bootstrap import set_up_django
from providers.embedders.base import EmbedderConfig, Role, Vectors

HERE = Path(__file__).parent


def prompts_in(name: str) -> list[str]:
    return (HERE / "lasting" / f"{name}.txt").read_text("utf-8").splitlines()


def own_queries() -> list[str]:
    return _queries(sorted(HERE.glob("libraries/own/*/queries.jsonl")))


def remark_vectors(prompts: Sequence[str]) -> dict[str, Vectors]:
    from providers.embedders.factory import embedder_for  # needs Django set up

    embedder, remarks = embedder_for(EmbedderConfig()), list(filter(is_remark, prompts))
    embedder.prepare()
    return dict(zip(remarks, embedder.embed(remarks, Role.PROMPT), strict=True)) if remarks else {}


def _queries(files: Sequence[Path]) -> list[str]:
    lines = (line for file in files for line in file.read_text("utf-8-sig").split("\n"))
    return [json.loads(line)["query"] for line in lines if line.strip()]


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--held-out", is_flag=True, help="Run those sets too. Leave them out while you change the rules.")
@click.option("--errors", is_flag=True, help="List the prompts that were judged wrongly.")
def main(files: tuple[Path, ...], held_out: bool, errors: bool) -> None:
    set_up_django()
    own = own_queries()
    for name, prompts, is_lasting in (
        ("development", prompts_in("development"), True),
        ("held out", prompts_in("held_out") if held_out else [], True),
        ("held out, written later", prompts_in("held_out_later") if held_out else [], True),
        ("ordinary", prompts_in("ordinary"), False),
        ("own libraries", own, False),
        ("given files", _queries(files), False),
    ):
        vectors = remark_vectors(prompts)
        hinted = [prompt for prompt in prompts if states_something_lasting(prompt, vectors.get(prompt))]
        if prompts:
            worded = sum(map(states_something_lasting, prompts))
            click.echo(f"{name}: {len(hinted)} of {len(prompts)} get a hint, {worded} by their wording alone")
        for prompt in prompts if errors else ():
            if (prompt in hinted) != is_lasting:
                click.echo(f"  {prompt[:200]!r}")

    (vector,) = remark_vectors(["any remark will do"]).values()
    for name, timed in (("A library's prompt", own), ("20,000 characters", ["\n".join(own)[:20_000]])):
        p50, p95 = time_calls(
            lambda number, timed=timed: states_something_lasting(timed[number % len(timed)], vector), 300
        )
        click.echo(f"{name}: {p50:.2f} ms, p95 {p95:.2f} ms")


if __name__ == "__main__":
    main()
