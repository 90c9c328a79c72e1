"""From a call's leads to the one or two that are shown."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from analytics.tool_calls import Offered
from memories.index.node_terms import NO_WORDING, wording_of
from recall.pipeline.selection import Verdict
from recall.tools.leads import Lead, Reason

CALL_LINES = 2
# Files and commands stop first, so that a turn which has opened many files still hears about its error.
TURN_LINES, TURN_LINES_UNLESS_FAILED = 6, 4
ALREADY_OFFERED, OVER_BUDGET = "already_offered", "over_budget"


def select(leads: Iterable[Lead], threshold: float, offered: Offered, *, failed: bool) -> list[Lead]:
    """Each memory once, by its best evidence, best first and with its verdict."""
    best: dict[int, Lead] = {}
    for lead in sorted(leads, key=lambda lead: (-lead.log_odds, lead.node.priority, lead.node.pk)):
        best.setdefault(lead.node.pk, lead)
    left = (TURN_LINES if failed else TURN_LINES_UNLESS_FAILED) - offered.lines_in_turn
    judged: list[Lead] = []
    shown, said, sections = 0, set(), Counter[str]()
    for lead in best.values():
        node, wording = lead.node, wording_of(lead.node)
        # A section that was offered keeps its place, or each repeat of a call would bring the next two.
        matter = node.source_file if lead.reason == Reason.PATHS else lead.reason
        sections[matter] += node.is_followed and wording not in said
        verdict: str
        if node.is_boot:
            verdict = Verdict.BOOT
        elif wording == NO_WORDING:
            verdict = Verdict.EMPTY
        elif lead.score < threshold:
            verdict = Verdict.BELOW_THRESHOLD
        elif node.uuid in offered.uuids:
            verdict = ALREADY_OFFERED
        elif wording in said:
            verdict = Verdict.COPY
        elif shown == CALL_LINES or (node.is_followed and sections[matter] > CALL_LINES):
            verdict = Verdict.OUTRANKED
        elif shown >= left:
            verdict = OVER_BUDGET
        else:
            verdict, shown = Verdict.SHOWN, shown + 1
        said.add(wording)
        judged.append(replace(lead, verdict=verdict))
    return judged
