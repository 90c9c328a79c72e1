import pytest
from django.utils.html import escape
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from common import markdown
from common.markdown import BASE_OUTPUT, OUTPUT_PER_CHAR, blocks_of, html_of
from common.sections import cut_into_pieces
from loreproject.console import tags

SPARSE_TABLES = ("|" + "a|" * 250 + "\n|" + "-|" * 250 + "\n" + "x\n" * 250 + "\n") * 4
REFERENCE_LINKS = f"[a]: https://example.com/{'x' * 15_000}\n\n" + "[a] " * 3700
DEEP = "> " * 120 + "deep"
PIECES = [
    "[",
    "]",
    "[a]",
    "[a](",
    "*a",
    "_",
    "`",
    "> ",
    "- ",
    "|a",
    "|:-:",
    "\n",
    "x\n",
    "\n\n",
    '"',
    "&",
    "# a\n",
    "<",
]
REPEATS = st.tuples(st.sampled_from([*PIECES, f"\n\n[a]: /{'x' * 500}\n\n"]), st.sampled_from([1, 2, 40, 400]))


@settings(max_examples=60)
@given(st.lists(REPEATS, max_size=6).map(lambda parts: "".join(piece * times for piece, times in parts)[:30_000]))
@example(SPARSE_TABLES)
@example(REFERENCE_LINKS)
@example(DEEP)
def test_a_page_goes_with_the_length_of_its_text_and_ends_as_the_text_does(text):
    html = tags.markdown(text := f"{text}\n\nThe end.")
    assert len(html) <= BASE_OUTPUT + OUTPUT_PER_CHAR * len(text)
    assert "The end." in html


@pytest.mark.parametrize("text", [SPARSE_TABLES, REFERENCE_LINKS, DEEP, "<b> " * 8000], ids=lambda text: text[:6])
def test_past_its_allowance_a_text_is_shown_as_it_is(text):
    assert tags.markdown(text) == f"<pre>{escape(text)}</pre>"


def test_ordinary_markdown_is_rendered_as_without_a_meter():
    table = "| a | b | c |\n|:-:|:-:|:-:|\n" + "| x |   | x |\n" * 200
    text = f"# Title\n\n{table}\n- one [link][a]\n  > *two*\n\n```\ncode\n```\n\n[a]: https://example.com\n"
    assert html_of(text) == MarkdownIt("js-default", {"breaks": True}).render(text)


@pytest.mark.parametrize("text", ["[" * 3000, "[a](" * 3000, "> a\n" + "b\n" * 3000, "[a\n" * 3000], ids=len)
def test_the_work_stops_when_its_time_is_used_up(text, monkeypatch):
    """On a clock that gains a millisecond whenever it is read."""
    clock = iter(range(1000))
    monkeypatch.setattr(markdown, "thread_time", lambda: next(clock) / 1000)
    assert html_of(text) is None


def test_a_text_that_takes_too_long_is_cut_by_its_lines_and_loses_none(monkeypatch):
    monkeypatch.setattr(markdown, "BASE_S", -60)
    text = "\n".join(f"# Heading {number}\ntext" for number in range(400))
    pieces = [piece.text for piece in cut_into_pieces(text)]
    assert (blocks_of(text), "\n".join(pieces), len(pieces) > 1) == ([], text, True)
