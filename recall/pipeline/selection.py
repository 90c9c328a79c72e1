"""From scored candidates to the few that are shown."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from operator import attrgetter

from memories.index.retrieval import Hit
from recall.pipeline.evidence import Evidence
from recall.pipeline.matching import Match
from recall.pipeline.query import Query
from recall.pipeline.rivals import OWN_PART_WEIGHT
from recall.pipeline.scoring import Parts, probability

# The slope of the score against its log-odds, at the default threshold. The bonus is set in points of score.
SCORE_PER_LOG_ODDS = 0.6 * 0.4
LEAD_OF_NEWER = 0.05  # in log-odds


class Verdict(StrEnum):
    SHOWN = "shown"
    BELOW_THRESHOLD = "below_threshold"
    BOOT = "boot"
    EMPTY = "no_content"
    COPY = "same_content"
    SAME_MATTER = "same_matter"
    ALREADY_SEEN = "already_seen"
    OUTRANKED = "outranked"


@dataclass(slots=True)
class Candidate:
    hit: Hit
    evidence: Evidence  # of the ask for which it scored best
    match: Match
    parts: Parts
    verdict: Verdict = Verdict.BELOW_THRESHOLD
    log_odds: float = field(init=False)
    score: float = field(init=False)

    def __post_init__(self) -> None:
        self.log_odds = sum(self.parts.values())
        self.score = probability(self.log_odds)

    @property
    def cues(self) -> list[str]:
        return self.evidence.matcher.cues(self.match)

    @property
    def uri(self) -> str:
        return str(self.hit.uri)

    @property
    def is_boot(self) -> bool:
        return self.hit.is_boot

    @property
    def matched_on(self) -> list[str]:
        signals = {"meaning": self.parts["meaning"] > 0, "words": self.match.covered, "glossary": self.match.entries}
        signals |= {part: self.parts[part] > 0 for part in ("likely_prompts", "examples")}
        return [name for name, hit in signals.items() if hit]


@dataclass(frozen=True)
class Rules:
    threshold: float
    max_items: int
    priority_base: float
    priority_step: float


def select(candidates: Iterable[Candidate], query: Query, rules: Rules) -> list[Candidate]:
    """All of them, best first, each with its verdict."""
    by_id = {candidate.hit.node_id: candidate for candidate in candidates}
    if passing := [candidate for candidate in by_id.values() if candidate.score >= rules.threshold]:
        by_id |= {candidate.hit.node_id: _with_bonus(candidate, rules) for candidate in passing}
        _put_newer_first(by_id, rules)
    ranked = sorted(by_id.values(), key=attrgetter("log_odds", "hit.written_at"), reverse=True)
    seen = [each for each in ranked if _is_seen(each, query)] if query.opened or query.already_shown else []
    said, places = {candidate.hit.terms.copy_key for candidate in seen}, rules.max_items
    sections: list[Candidate] = []  # that the agent is shown, or has seen
    for candidate in ranked:
        copy_key = candidate.hit.terms.copy_key
        if candidate.hit.is_boot and not query.show_boot:
            verdict = Verdict.BOOT
        elif candidate.hit.terms.is_empty:
            verdict = Verdict.EMPTY
        elif candidate.score < rules.threshold:
            continue
        elif _is_seen(candidate, query):
            verdict = Verdict.ALREADY_SEEN
        elif copy_key is not None and copy_key in said:
            verdict = Verdict.COPY
        elif candidate.evidence.of_docs and not all(_adds_to(candidate, better) for better in sections):
            verdict = Verdict.SAME_MATTER
        else:
            verdict = Verdict.SHOWN if places > 0 else Verdict.OUTRANKED
            places -= 1
            said.add(copy_key)
        if candidate.evidence.of_docs and verdict in (Verdict.SHOWN, Verdict.ALREADY_SEEN):
            sections.append(candidate)
        candidate.verdict = verdict
    return ranked


def _adds_to(section: Candidate, better: Candidate) -> bool:
    """It answers another part of the prompt, or was taught to answer it."""
    weights, terms = section.evidence.matcher.weights, section.match.terms | section.match.likely_terms
    held = better.hit.terms.text() | better.match.likely_terms
    own, shared = (sum(map(weights.__getitem__, each)) for each in (terms - held, terms & held))
    return own >= max(OWN_PART_WEIGHT, 2 * shared) or section.parts["examples"] > 0


def _is_seen(candidate: Candidate, query: Query) -> bool:
    return query.opened.get(str(candidate.hit.uuid)) == candidate.hit.version or candidate.uri in query.already_shown


def _put_newer_first(by_id: dict[int, Candidate], rules: Rules) -> None:
    """A memory that passes takes along those that may have replaced it, each ahead of the one before."""
    for hit in sorted((candidate.hit for candidate in by_id.values()), key=attrgetter("written_at")):
        older = by_id[hit.node_id]
        for newer_id in older.evidence.successors.get(hit.node_id, ()) if older.score >= rules.threshold else ():
            newer = by_id[newer_id]
            if (lift := older.log_odds + LEAD_OF_NEWER - newer.log_odds) > 0:
                by_id[newer_id] = replace(newer, parts=newer.parts | {"rivals": newer.parts["rivals"] + lift})


def _with_bonus(candidate: Candidate, rules: Rules) -> Candidate:
    """Only for a memory that passes without it, so that priority reorders and never forces anything in."""
    bonus = max(0.0, rules.priority_base - rules.priority_step * candidate.hit.priority)
    return replace(candidate, parts=candidate.parts | {"priority": bonus / SCORE_PER_LOG_ODDS})
