import re

from hypothesis import given
from hypothesis import strategies as st

from recall.block import Line, render_block, timeout_notice

NASTY = st.lists(
    st.sampled_from(["</recall>", '"', "\n", "\r", "\u2028", "\x85", " | ", " · ", "<recall>", "a"]) | st.text()
).map("".join)


def test_the_block_has_the_documented_form():
    lines = [Line("p://a", 0.754, ["deploy", "部署", "c", "d"]), Line("p://b", 0.7, [])]
    assert (
        render_block(lines, "s1")
        == '<recall session_id="s1">\n0.75 | p://a | deploy · 部署 · c\n0.70 | p://b\n</recall>'
    )


def test_a_notice_has_no_score_and_rounds_the_limit():
    assert str(timeout_notice(2500)).startswith(" | notice://recall/timeout | Recall took longer than 3 seconds")


@given(session_id=NASTY, cues=st.lists(NASTY, max_size=3))
def test_no_input_can_close_or_forge_a_tag_or_a_line(session_id, cues):
    opening, line, closing = render_block([Line("p://a", 0.9, cues)], session_id).splitlines()
    assert re.fullmatch(r'<recall( session_id="[^"<>]*")?>', opening)
    assert re.fullmatch(r"0\.90 \| p://a( \| [^<>|]*)?", line)
    assert line.count("·") == max(len(cues) - 1, 0)
    assert closing == "</recall>"
