"""`python -m benchmarks.credentials FOLDER...`: credentials missed, false alarms in Markdown, and the time to mask.

A line of pastes/*.txt is one form. «» surround the secret, ⏎ is a line break, and `{h32}` is filled with 32 characters
of that alphabet, so that no realistic secret is in the repository. `{w}` is a password as people choose them, and
`{U}` a UUID.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple
from uuid import UUID

import click

from benchmarks.timing import time_calls
from credentials.spotting import credentials_in, masked

PASTES = Path(__file__).parent / "pastes"
ALPHABETS = {
    "a": ascii_letters + digits,
    "A": ascii_uppercase + digits,
    "b": ascii_letters + digits + "+/",
    "d": digits,
    "h": digits + "abcdef",
    "l": ascii_lowercase + digits,
    "p": ascii_letters + digits + "!#$%&()*+-.=?@[]^_",
    "u": ascii_letters + digits + "-_",
}
WORDS = ("summer", "tiger", "orange", "falcon", "maple", "rocket", "copper", "willow")


class Paste(NamedTuple):
    form: str
    text: str
    secret: str

    @property
    def is_masked(self) -> bool:
        """No six characters in a row are left of it."""
        left = masked(self.text)
        return not any(piece in left for piece in re.findall(r"(?=(\S{6}))", self.secret))

    @property
    def is_refused(self) -> bool:
        return any(found.unmistakable for found in credentials_in(self.text))


def pastes(name: str, seed: int, each: int) -> Iterator[Paste]:
    random = Random(seed)

    def fill(slot: re.Match[str]) -> str:
        if slot[1] == "U":
            return str(UUID(int=random.getrandbits(128), version=4))
        if slot[1] == "w":
            word = random.choice((str.lower, str.title))(random.choice(WORDS))
            return (
                f"{word}{random.choice(('', '_', '@', 'Sky'))}{random.randrange(100, 2030)}{random.choice(('', '!'))}"
            )
        return "".join(random.choices(ALPHABETS[slot[1]], k=int(slot[2])))

    for form in (PASTES / f"{name}.txt").read_text("utf-8").splitlines() * each:
        before, secret, after = re.split("[«»]", re.sub(r"\{([a-zAU])(\d*)\}", fill, form).replace("⏎", "\n"))
        yield Paste(form, before + secret + after, secret)


@click.command()
@click.argument("folders", type=click.Path(exists=True, file_okay=False, path_type=Path), nargs=-1, required=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--errors", is_flag=True, help="List the pastes that are missed, and the false alarms.")
def main(folders: tuple[Path, ...], seed: int, errors: bool) -> None:
    for file in sorted(PASTES.glob("*.txt")):
        made = list(pastes(file.stem, seed, each=5))
        missed, refused = [paste for paste in made if not paste.is_masked], sum(paste.is_refused for paste in made)
        click.echo(f"{file.stem}: {len(made)} pastes, {len(made) - len(missed)} masked, {refused} refused")
        for paste in missed if errors else ():
            click.echo(f"  missed {paste.text!r}")

    texts = [file.read_text("utf-8", "replace") for folder in folders for file in sorted(folder.rglob("*.md"))]
    alarms = [(text, found) for text in texts for found in credentials_in(text)]
    megabytes, sure = sum(len(text.encode()) for text in texts) / 1e6, sum(found.unmistakable for _, found in alarms)
    click.echo(f"{megabytes:.1f} MB of Markdown: {sure} refused, {len(alarms)} masked in a prompt")
    for text, (start, end, _, unmistakable) in alarms if errors else ():
        click.echo(
            f"  {'refused' if unmistakable else 'masked'} {text[max(start - 30, 0) : start]!r} {text[start:end][:60]!r}"
        )

    corpus = "\n".join(texts)
    for size in (100, 20_000):
        prompts = [corpus[at : at + size] for at in Random(seed).choices(range(len(corpus)), k=110)]
        p50, p95 = time_calls(lambda number, prompts=prompts: masked(prompts[number]), 100)
        click.echo(f"Masking {size:,} characters: {p50:.2f} ms, p95 {p95:.2f} ms")


if __name__ == "__main__":
    main()
