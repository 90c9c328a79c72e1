"""Long replies in pages. A host cuts what is too long without a word, and an edit of the cut text loses the rest."""

from collections.abc import Iterable, Iterator

PAGE_CHARS = 9000  # which leaves a reply at about 10,000 with its heading


def cut_text(text: str) -> Iterator[str]:
    """Joined, the pieces are the text. Each ends at a line's end or a space, if its second half has one."""
    start = 0
    while len(text) - start > PAGE_CHARS:
        ends = (text.rfind(gap, start + PAGE_CHARS // 2, start + PAGE_CHARS) + 1 for gap in "\n ")
        end = next(filter(None, ends), start + PAGE_CHARS)
        yield text[start:end]
        start = end
    yield text[start:]


def paged(content: str, entries: Iterable[str]) -> list[tuple[str, list[str]]]:
    """The content, and then the entries of a list, from the content's last page on."""
    pages: list[tuple[str, list[str]]] = [(piece, []) for piece in cut_text(content)]
    used = len(pages[-1][0])
    for entry in entries:
        if (used := used + len(entry) + 1) > PAGE_CHARS:
            pages.append(("", []))
            used = len(entry) + 1
        pages[-1][1].append(entry)
    return pages
