"""From scored candidates to the few that are shown."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from django.utils.functional import cached_property  # before Python 3.12, functools' makes all threads share a lock

from memories.boot import BOOT_URIS
from memories.index.retrieval import Hit
from recall.pipeline.evidence import Evidence
from recall.pipeline.matching import Match
from recall.pipeline.query import Query
from recall.pipeline.scoring import Parts, probability

# The slope of the score against its log-odds, at the default threshold. The bonus is set in points of score.
SCORE_PER_LOG_ODDS = 0.6 * 0.4


class Verdict(StrEnum):
    SHOWN = "shown"
    BELOW_THRESHOLD = "below_threshold"
    BOOT = "boot"
    ALREADY_SEEN = "already_seen"
    OUTRANKED = "outranked"


@dataclass(frozen=True)
class Candidate:
    hit: Hit
    evidence: Evidence  # of the ask for which it scored best
    match: Match
    parts: Parts
    verdict: Verdict = Verdict.BELOW_THRESHOLD

    @property
    def cues(self) -> list[str]:
        return self.evidence.matcher.cues(self.match)

    @cached_property
    def score(self) -> float:
        return probability(sum(self.parts.values()))

    @property
    def uri(self) -> str:
        return str(self.hit.uri)

    @property
    def is_boot(self) -> bool:
        return self.hit.uri in BOOT_URIS

    @property
    def matched_on(self) -> list[str]:
        signals = {"meaning": self.parts["meaning"] > 0, "words": self.match.covered, "glossary": self.match.entries}
        return [name for name, hit in (signals | {"examples": self.parts["examples"] > 0}).items() if hit]


@dataclass(frozen=True)
class Rules:
    threshold: float
    max_items: int
    priority_base: float
    priority_step: float


def select(candidates: Iterable[Candidate], query: Query, rules: Rules) -> list[Candidate]:
    """All of them, best first, each with its verdict."""
    ranked = sorted((_with_bonus(candidate, rules) for candidate in candidates), key=lambda candidate: -candidate.score)
    judged, places = [], rules.max_items
    for candidate in ranked:
        if candidate.is_boot and not query.show_boot:
            verdict = Verdict.BOOT
        elif candidate.score < rules.threshold:
            verdict = Verdict.BELOW_THRESHOLD
        elif query.opened.get(str(candidate.hit.uuid)) == candidate.hit.version or candidate.uri in query.already_shown:
            verdict = Verdict.ALREADY_SEEN
        else:
            verdict = Verdict.SHOWN if places > 0 else Verdict.OUTRANKED
            places -= 1
        judged.append(candidate if verdict == candidate.verdict else replace(candidate, verdict=verdict))
    return judged


def _with_bonus(candidate: Candidate, rules: Rules) -> Candidate:
    """Only for a memory that passes without it, so that priority reorders and never forces anything in."""
    if candidate.score < rules.threshold:
        return candidate
    bonus = max(0.0, rules.priority_base - rules.priority_step * candidate.hit.priority)
    return replace(candidate, parts=candidate.parts | {"priority": bonus / SCORE_PER_LOG_ODDS})
