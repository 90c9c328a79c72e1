import random
from unittest.mock import patch

from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from common import matching
from common.db.sql import execute
from memories.diffs import GAP, MAX_DIFF_CHARS, MAX_DIFF_LINES, differences
from memories.models import Node

LINES = st.lists(st.tuples(st.sampled_from(["a", "b", "c", "d" * 2500]), st.sampled_from([1, 1, 3, 150])), max_size=8)
TEXTS = LINES.map(lambda runs: [line for line, times in runs for _ in range(times)])


def diff(old, new, **options):
    found = differences(*(Node(path="a", priority=2, content="\n".join(lines)) for lines in (old, new)), **options)
    return found[0].lines if found else []


@given(TEXTS, TEXTS, st.sampled_from([2, 5000]))
def test_the_steps_lead_from_one_text_to_the_other_however_little_is_compared(old, new, limit):
    with patch.object(matching, "MAX_COMPARED", limit):
        steps = matching.Matcher(old, new).get_opcodes()
    assert [line for _, start, end, _, _ in steps for line in old[start:end]] == old
    assert [line for tag, a, b, c, d in steps for line in (old[a:b] if tag == "equal" else new[c:d])] == new


@given(TEXTS, TEXTS)
def test_a_diff_is_small_and_says_so_or_else_has_every_changed_line(old, new):
    short = diff(old, new)
    whole = [(sign, line) for sign, text in diff(old, new, whole=True) for line in text.split("\n")]
    assert len(short) <= MAX_DIFF_LINES + 1 and sum(len(line) for _, line in short) < 1.4 * MAX_DIFF_CHARS
    assert short == whole or short[-1] == GAP
    for line in {*old, *new}:
        assert whole.count(("+", line)) - whole.count(("-", line)) == new.count(line) - old.count(line)


def test_changes_far_apart_have_a_line_of_context_each():
    old = [str(number) for number in range(3000)]
    new = ["first", *old[1:-1], "last"]
    assert diff(old, new) == [("-", "0"), ("+", "first"), (" ", "1"), GAP, (" ", "2998"), ("-", "2999"), ("+", "last")]


def test_lists_of_changes_abridge_a_long_text_and_its_history_shows_all_of_it(api, owner):
    node_uuid = api.create("notes://long")["node_uuid"]
    api.update("notes://long", content="Other.")
    text = random.Random(0).randbytes(110_000).hex()
    execute("update memories_revision set content = %s where version = 1", [text])
    change = owner.get("/activity").context["rows"][0][0].pk
    for address in ("/activity", f"/activity/{change}", f"/activity/{change}/undo"):
        page = owner.get(address).text
        assert (text[:1000] in page, len(page) < 30_000) == (True, True)
    assert text in owner.get(reverse("memory_history", args=[node_uuid])).text
