"""The manual's links lead somewhere, and so do the code's references to it."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "benchmarks/libraries/README.md"]
SOURCE_SUFFIXES = {".py", ".html", ".js", ".toml", ".yaml"}
NOT_OUR_SOURCE = {"tests", "build"}  # tests make up repositories with docs of their own
NAMED_PAGE = re.compile(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?")
EXAMPLES = {"docs/deploy.md"}  # of a file in a user's repository


@cache
def tokens_of(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def links_in(page):
    spans = (span for token in tokens_of(page) for span in token.children or [])
    return [span.attrs.get("href") or span.attrs["src"] for span in spans if span.type in ("link_open", "image")]


def anchors_of(page):
    """As GitHub makes them: lower case, no punctuation, and a number after a heading that is repeated."""
    tokens, seen = tokens_of(page), Counter()
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            text = "".join(span.content for span in following.children)
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def resolves(link, start):
    url = urlsplit(link)
    if url.scheme:
        return True
    target = start.parent / unquote(url.path) if url.path else start
    return target.exists() and (not url.fragment or unquote(url.fragment) in anchors_of(target.resolve()))


def source_files():
    yield from (ROOT / "Makefile", ROOT / "Dockerfile")
    for top in ROOT.iterdir():
        if not (top.name.startswith(".") or top.name in NOT_OUR_SOURCE or (top / "pyvenv.cfg").exists()):
            yield from (path for path in (top, *top.rglob("*")) if path.suffix in SOURCE_SUFFIXES)


def test_every_link_and_every_page_that_the_code_names_resolves():
    links = [(page, link) for page in PAGES for link in links_in(page)]
    named = [(path, name) for path in source_files() for name in set(NAMED_PAGE.findall(path.read_text())) - EXAMPLES]
    assert links
    assert named

    broken = [(page, link) for page, link in links if not resolves(link, page)]
    broken += [(path, name) for path, name in named if not resolves(name, ROOT / "README.md")]

    assert not broken, "\n".join(f"{path.relative_to(ROOT)}: {link}" for path, link in broken)
