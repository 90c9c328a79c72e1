"""One scale for every kind. A point is about one line of a block wasted."""

from collections.abc import Mapping
from typing import NamedTuple
from uuid import UUID

from upkeep.findings.models import FindingKind
from upkeep.findings.subjects import Flaw
from upkeep.findings.usage import Use


class Rate(NamedTuple):
    standing: int  # for the risk, even if nothing has happened yet
    each: int  # for each time that it did harm


RATES = {
    FindingKind.DUPLICATE: Rate(4, 1),
    FindingKind.BROAD: Rate(5, 1),
    FindingKind.MISSED: Rate(3, 3),  # the agent went without what it needed
    FindingKind.UNUSED: Rate(0, 1),
    FindingKind.LANGUAGE: Rate(1, 1),
    FindingKind.DISCLOSURE: Rate(2, 1),
    FindingKind.PRIORITY: Rate(1, 0),
    FindingKind.LIKELY_PROMPTS: Rate(0, 0),  # no fault, but room to do better, so these come last
}
CLASHING = Rate(10, 3)  # the agent may act on what is no longer true


def rate_of(kind: str, text: Mapping[str, object]) -> Rate:
    return CLASHING if text.get("clash") else RATES[FindingKind(kind)]


def times_harmful(flaw: Flaw, uses: Mapping[UUID, Use]) -> int:
    if flaw.kind in (FindingKind.MISSED, FindingKind.LANGUAGE, FindingKind.PRIORITY):
        return int(flaw.log.get("count", 0))
    use = uses.get(flaw.node.uuid, Use())
    if flaw.other:  # either may be the spare or the wrong one, so the fewer lines are certain
        return min(use.shown, uses.get(flaw.other.uuid, Use()).shown)
    # An agent that never opens any line says nothing about this one.
    return use.shown - use.opened if use.expected else 0
