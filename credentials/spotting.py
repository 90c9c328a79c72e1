"""Spotting credentials in text. Hashes, UUIDs and placeholders are not among them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from common.records import Record
from credentials import forms
from credentials.values import JUDGED_CHARS, Certainty, Slot, is_placeholder, is_random, judge

MASK = "[masked]"
NAME_CHARS = 40
MAX_NESTING_CHARS = 300  # a longer value is not read again for each name inside it


class Credential(Record):
    start: int
    end: int
    kind: str
    unmistakable: bool


def credentials_in(text: str) -> Iterator[Credential]:
    """In order. Of one that several rules find, the surest finding is given."""
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    found = chain(_by_form(text), _by_name(text, lowered), _by_place(text, lowered))
    reach = sure_reach = 0
    for each in sorted(found, key=lambda each: (each.start, not each.unmistakable, -each.end)):
        if each.end > (sure_reach if each.unmistakable else reach):
            yield each
            reach = max(reach, each.end)
            sure_reach = each.end if each.unmistakable else sure_reach


def masked(text: str) -> str:
    """Doubtful ones too: a masked word costs a prompt little."""
    return with_masks(text, credentials_in(text))


def without_credentials(text: str, *, keep_lines: bool = False) -> str:
    """Masks only those that the services refuse, so that whatever the library can hold comes through unchanged."""
    while refused := [found for found in credentials_in(text) if found.unmistakable]:
        text = with_masks(text, refused, keep_lines=keep_lines)
    return text


def with_masks(text: str, credentials: Iterable[Credential], *, keep_lines: bool = False) -> str:
    pieces, done = [], 0
    for start, end, *_ in sorted(credentials):
        if start >= done:
            pieces += [text[done:start], MASK]
        if keep_lines:
            pieces.append("\n" * text.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _by_form(text: str) -> Iterator[Credential]:
    """Compiling is most of the hook's time here, so a long pattern is only used on a text that it may match."""
    for key in re.finditer(forms.PRIVATE_KEY, text) if "PRIVATE KEY" in text else ():
        if not is_placeholder(key["secret"][:30]):
            yield Credential(*key.span("secret"), "private key", True)
    if not (runs := list(re.finditer(forms.LONG_RUN, text))):
        return
    known, webhook, unmarked = (
        re.compile(form, re.ASCII) for form in (forms.KEY_FORMAT, forms.WEBHOOK, forms.UNMARKED)
    )
    for run in runs:
        for key in chain(known.finditer(text, *run.span()), webhook.finditer(text, *run.span())):
            if not is_placeholder(key[0]) and (not key["tail"] or is_random(key["tail"])):
                yield Credential(*key.span("tail" if key.re is webhook else 0), "API key", True)
        for word in unmarked.finditer(text, *run.span()):
            if _is_unmarked_key(word[0][:JUDGED_CHARS], text[max(word.start() - 12, 0) : word.start()]):
                yield Credential(*word.span(), "random text", False)


def _is_unmarked_key(word: str, before: str) -> bool:
    """Hashes and UUIDs, by which memories are found, have letters of one case. So has most of a path."""
    word = re.sub(r"\b[0-9a-f]{7,}\b", "", word)
    return (
        len(re.findall("[a-z][A-Z0-9]", word)) >= max(3, len(word) // 10)
        and len(re.findall("[A-Z]", word)) >= max(3, len(word) // 8)
        and not re.search(forms.DIGEST, before)
        and not re.match(r"sha\d+-", word)
        and not is_placeholder(word)
        and is_random(word)
    )


def _by_name(text: str, lowered: str) -> Iterator[Credential]:
    done = 0
    for match in re.finditer(forms.NAMED, lowered, re.ASCII) if re.search(forms.NAME_WORD, lowered, re.ASCII) else ():
        if match.start() < done:
            continue
        name = re.split(r"[^\w.-]", text[max(match.start() - NAME_CHARS, 0) : match.end()], flags=re.ASCII)[-1]
        if not (slot := _slot_of(name)):
            continue
        start, end = _value_span(match)
        value, is_flag = text[start:end], name.startswith("-")
        is_assigned = match["sign"] or match["field"] or is_flag
        if is_assigned:
            ends_line = text[end : end + 1] in "\r\n"
            is_setting = (match["joint"] == "=" and not name.islower()) or (slot == Slot.PASSWORD and ends_line)
            certainty = judge(value, slot, literal=bool(match["quoted"]) or is_flag or is_setting)
        else:  # prose names things after such words, and quotes them
            certainty = judge(value, slot, literal=slot == Slot.PASSWORD and bool(match["quoted"]))
            is_stated = slot == Slot.PASSWORD and (match["verb"] == "is" or match["quoted"])
            if not is_stated and not (len(value) >= 12 and is_random(value)):
                certainty = min(certainty, Certainty.DOUBTFUL)
        if certainty == Certainty.SURE or len(value) > MAX_NESTING_CHARS:
            done = end
        if certainty:
            yield Credential(start, end, slot.value, certainty == Certainty.SURE)


def _slot_of(name: str) -> Slot | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", name).lower().strip("_")
    return next((slot for slot, pattern in forms.SLOTS if re.search(pattern, words)), None)


def _by_place(text: str, lowered: str) -> Iterator[Credential]:
    for word, pattern, slot, at_most in forms.PLACES:
        for match in re.finditer(pattern, lowered, re.ASCII) if word in lowered else ():
            start, end = _value_span(match)
            if certainty := min(at_most, judge(text[start:end], slot, literal=True)):
                yield Credential(start, end, slot.value, certainty == Certainty.SURE)


def _value_span(match: re.Match[str]) -> tuple[int, int]:
    if value := match["quoted"]:
        return match.start("quoted"), match.end("quoted") - value.endswith("\\")
    value = re.split(forms.AFTER_VALUE, match["bare"], maxsplit=1, flags=re.IGNORECASE)[0]
    for opening, closing in ("()", "[]", "{}"):  # of the sentence or the code around it
        if opening not in value:
            value = value.rstrip(closing)
    return match.start("bare"), match.start("bare") + len(value)
