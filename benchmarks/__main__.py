"""`python -m benchmarks`: each command starts a server of its own, fills it, and prints a table."""

import os
import signal
import tempfile
from pathlib import Path
from typing import Any

import click

from loreproject.cli.bootstrap import set_up_django
from loreproject.stack.folders import prepare_home
from loreproject.stack.home import Home

OWN_LIBRARIES = Path(__file__).parent / "libraries" / "own"
MARK = "benchmark-home"
KEEPING_PARTS = ("history", "import", "large")
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
HOME = click.Path(file_okay=False, resolve_path=True, path_type=Path)
SPEED_PARTS = ("start", "prompts", "throughput", "hook", "console", "api", "docs", "writes", "rest")

data_option = click.option(
    "--data", type=FOLDER, default=OWN_LIBRARIES, help="Labelled libraries, for their sentences and prompts."
)


def _own_folder(context: click.Context, home: Path | None) -> Path:
    home = home or Path(context.with_resource(tempfile.TemporaryDirectory(prefix="lore-benchmark-", dir="/tmp")))
    home.mkdir(parents=True, exist_ok=True)
    if any(home.iterdir()) and not (home / MARK).exists():
        raise click.ClickException(f"{home} was not made by a benchmark. Name a new or empty folder.")
    (home / MARK).touch()
    return home


@click.group()
@click.option(
    "--home",
    type=HOME,
    help="Keep the server's folder here, so that the next run need not fill it again.",
)
@click.pass_context
def main(context: click.Context, home: Path | None) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it stops its servers, as on Ctrl-C
    home = _own_folder(context, home)
    for name in ("DATABASE_URL", "REDIS_URL", "LORE_HOST"):
        os.environ.pop(name, None)
    os.environ.update(LORE_HOME=str(home), OPENBLAS_NUM_THREADS="1")
    prepare_home(Home.from_environment())  # which writes the key that this process and the server must share
    set_up_django()  # the commands import their modules after this


@main.command()
@data_option
@click.option("--size", "sizes", type=click.IntRange(100), multiple=True, default=(100, 10_000, 100_000))
@click.option("--only", "parts", type=click.Choice(SPEED_PARTS), multiple=True, default=SPEED_PARTS)
@click.option("--beside", type=FOLDER, help="A checkout of another commit, whose prompts are timed in turns with ours.")
@click.option("--beside-home", type=HOME, help="As --home, for that commit's server.")
@click.option("--repository", type=FOLDER, help="A git checkout, for timing prompts in a project that follows docs.")
@click.pass_context
def speed(
    context: click.Context,
    data: Path,
    sizes: tuple[int, ...],
    parts: tuple[str, ...],
    beside: Path | None,
    beside_home: Path | None,
    repository: Path | None,
) -> None:
    """Time every interface at each size of library, beside the floor."""
    from benchmarks.beside import server_of
    from benchmarks.speed import Run, measure_speed

    other = server_of(beside, _own_folder(context, beside_home)) if beside else None
    measure_speed(Run(data, sorted(sizes), parts, other, repository))


@main.command()
@data_option
@click.argument("port", type=int)
@click.option("--token", required=True, help="The other server's.")
@click.option("--size", type=click.IntRange(100), default=10_000, show_default=True)
def peer(data: Path, port: int, token: str, size: int) -> None:
    """Time prompts in turns with the server on PORT of this machine. It writes the same filler memories there."""
    from benchmarks.peer import measure_peer

    measure_peer(data, size, port, token)


@main.command()
@click.option("--seconds", type=click.IntRange(1), default=300, show_default=True, help="300 hold one sweep.")
@click.option("--settle", type=click.IntRange(0), default=140, show_default=True, help="Seconds before that.")
@click.option("--beside", type=FOLDER, help="A checkout of another commit, whose server idles at the same time.")
@click.option("--beside-home", type=HOME, help="As --home, for that commit's server.")
@click.pass_context
def idle(context: click.Context, seconds: int, settle: int, beside: Path | None, beside_home: Path | None) -> None:
    """Measure the processor time and wake-ups of each process while nobody uses the server."""
    from benchmarks.beside import server_of
    from benchmarks.idle import measure_idle
    from benchmarks.server import Server

    others = {beside.name: server_of(beside, _own_folder(context, beside_home))} if beside else {}
    measure_idle({"this commit": Server()} | others, settle, seconds)


@main.command()
@data_option
@click.option("--size", type=click.IntRange(100), default=10_000, show_default=True)
@click.option("--rounds", type=click.IntRange(2), default=200, show_default=True)
def hook(data: Path, size: int, rounds: int) -> None:
    """Time the whole hook on each event, in turns with a bare start of Python."""
    from benchmarks.hook import measure_hook

    measure_hook(data, size, rounds)


@main.command()
@data_option
@click.argument("hidden", type=FOLDER)
@click.option("--size", type=click.IntRange(0), default=10_000, show_default=True)
@click.option("--rewrites", type=click.IntRange(0), default=3, show_default=True)
def agreement(data: Path, hidden: Path, size: int, rewrites: int) -> None:
    """Compare recall with exact retrieval, on the labelled library HIDDEN among other memories."""
    from benchmarks.agreement import measure_agreement

    measure_agreement(data, hidden, size, rewrites)


@main.command()
@data_option
@click.option("--size", type=click.IntRange(100), default=10_000, show_default=True)
@click.option("--minutes", type=click.IntRange(1), default=60, show_default=True)
@click.option("--repository", type=FOLDER, help="A git checkout, to clone, edit and sync. Else one is made up.")
def soak(data: Path, size: int, minutes: int, repository: Path | None) -> None:
    """Send prompts, tool calls, writes and syncs for an hour, and watch errors, memory and connections."""
    from benchmarks.soak import run_soak

    run_soak(data, size, minutes, repository)


@main.command()
@data_option
@click.option("--size", type=click.IntRange(100), default=10_000, show_default=True)
@click.option("--people", "count", type=click.IntRange(2), default=50, show_default=True)
@click.option("--own", type=click.IntRange(1), multiple=True, default=(20, 100, 180), help="Personal memories of each.")
def people(data: Path, size: int, count: int, own: tuple[int, ...]) -> None:
    """Time a team's prompts beside one person's, in the same memories, and look for crowding."""
    from benchmarks.people import measure_people

    measure_people(data, size, count, sorted(own))


@main.command()
@click.option("--part", "parts", type=click.Choice(KEEPING_PARTS), multiple=True, default=KEEPING_PARTS)
@click.option("--size", type=click.IntRange(1), default=100_000, show_default=True, help="Of the part `large`.")
def keeping(parts: tuple[str, ...], size: int) -> None:
    """Measure the time and peak memory of import, backup and restore, embedding aside."""
    from benchmarks.keeping import measure_keeping

    measure_keeping(OWN_LIBRARIES, parts, size)


@main.command()
@click.argument("repository", type=FOLDER)
@click.option("--finer", is_flag=True, help="Wait for the passages too.")
def sync(repository: Path, finer: bool) -> None:
    """Time a first sync of a git checkout until it can be found, and a sync with nothing changed."""
    from benchmarks.following import measure_following

    measure_following(repository, finer)


@main.command()
@click.argument("folders", type=FOLDER, nargs=-1, required=True)
def teaching(folders: tuple[Path, ...]) -> None:
    """Teach half of each labelled library's missed prompts. It fails if under 95% then pass, or if F1 falls."""
    from benchmarks.teaching import measure_teaching

    raise SystemExit(not measure_teaching(folders))


@main.command()
@click.argument("folders", type=FOLDER, nargs=-1, required=True)
@click.option("--seeds", type=click.IntRange(1), default=3, show_default=True)
@click.option("--rounds", type=click.IntRange(1), default=1, help="How often each prompt is sent.")
@click.option("--keywords-only", is_flag=True, help="With no vectors.")
@click.option("--errors", is_flag=True, help="List the faults not named, and the memories flagged.")
def findings(folders: tuple[Path, ...], **options: Any) -> None:
    """Plant faults in a copy of each labelled library, and count those that the findings name."""
    from benchmarks.planted_faults import Options, measure_findings

    measure_findings(folders, Options(**options))


@main.command()
@data_option
@click.option("--beside", type=FOLDER, required=True, help="A checkout of the commit to compare with.")
@click.option("--turns", type=click.IntRange(1), default=8, show_default=True)
@click.option("--worker/--no-worker", default=True, help="Whether to time the way through the worker too.")
def embedding(data: Path, beside: Path, turns: int, worker: bool) -> None:
    """Embed the same texts here and in another checkout, in turns: by the model alone, and through the worker."""
    from benchmarks.embedding import measure_embedding

    measure_embedding(data, beside, turns, worker)


@main.command()
@data_option
@click.option("--size", type=click.IntRange(100), default=10_000, show_default=True)
def memory(data: Path, size: int) -> None:
    """Use every interface, let the server rest, and print the memory of each process."""
    from benchmarks.memory import measure_memory

    measure_memory(data, size)


if __name__ == "__main__":
    main()
