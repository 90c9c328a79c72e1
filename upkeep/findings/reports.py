"""A finding as it is shown: in sentences, with the prompts and the text that it rests on as they are now."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext as _

from memories.index.calibration import background_prompts
from memories.models import Node
from upkeep.findings import usage
from upkeep.findings.comparison import Comparison, compare
from upkeep.findings.glossaries import terms_to_add
from upkeep.findings.harm import Rate, rate_of
from upkeep.findings.models import Finding, FindingKind
from upkeep.findings.services import seal_of
from upkeep.findings.shapes import everyday_terms
from upkeep.findings.subjects import Facts


@dataclass(frozen=True)
class Sample:
    query_id: str
    prompt: str
    search: str = ""


@dataclass
class Report:
    finding: Finding
    node: Node
    other: Node | None

    @property
    def seal(self) -> str:
        return seal_of(self.finding)

    @property
    def text(self) -> Facts:
        return dict(self.finding.evidence.get("text", {}))

    @property
    def log(self) -> Facts:
        return dict(self.finding.evidence.get("log", {}))

    @property
    def rate(self) -> Rate:
        return rate_of(self.finding.kind, self.text)

    @property
    def newer(self) -> Node:
        return self.other if self.other and self.other.content_written_at > self.node.content_written_at else self.node

    @cached_property
    def comparison(self) -> Comparison | None:
        return compare(self.node.content, self.other.content) if self.other else None

    @cached_property
    def samples(self) -> list[Sample]:
        """From the reader's own log, so what it has erased is not here either."""
        prompts = usage.prompts_with_ids(query_ids := self.log.get("recalls") or [])
        misses = usage.misses_with_ids(self.log.get("misses", [])).values()
        found = [Sample(query_id, prompts[query_id]) for query_id in query_ids if query_id in prompts]
        found += [Sample(miss.query_id, miss.prompt, miss.search) for miss in misses if miss.prompt or miss.search]
        return list({sample.prompt or sample.search: sample for sample in found}.values())

    @cached_property
    def terms_to_add(self) -> list[str]:
        if self.finding.kind not in (FindingKind.MISSED, FindingKind.LANGUAGE):
            return []
        prompts = [sample.prompt or sample.search for sample in self.samples]
        return terms_to_add(self.node, prompts)

    @property
    def fix_shares_prompts(self) -> bool:
        teachable = self.finding.kind == FindingKind.MISSED and self.samples
        return self.node.person_id is None and bool(teachable or self.terms_to_add)

    @property
    def terms_to_remove(self) -> list[str]:
        return list(everyday_terms(self.node.glossary)) if "everyday" in self.text else []

    @property
    def reasons(self) -> list[str]:
        return list(_reasons(FindingKind(self.finding.kind), self.text, self.log))


def reports_on(findings: Iterable[Finding]) -> list[Report]:
    """Without any whose memory has just been deleted."""
    findings = list(findings)
    uuids = [uuid for finding in findings for uuid in (finding.node_uuid, finding.other_uuid) if uuid]
    nodes = {node.uuid: node for node in Node.objects.filter(uuid__any=uuids)}
    return [
        Report(finding, nodes[finding.node_uuid], nodes[finding.other_uuid] if finding.other_uuid else None)
        for finding in findings
        if finding.node_uuid in nodes and (finding.other_uuid is None or finding.other_uuid in nodes)
    ]


def _reasons(kind: FindingKind, text: Facts, log: Facts) -> Iterator[str]:
    if "overlap" in text:
        yield _("They say nearly the same, and share %(overlap)s%% of their words.") % text
    if text.get("clash") == "numbers":
        yield _("Their numbers differ, so one may be out of date.")
    if text.get("clash") == "denial":
        yield _("Only one of them has a negation, so they may contradict each other.")
    if "passages" in text:
        yield _("Its %(passages)s passages have little to do with each other.") % text
    if "everyday" in text:
        sizes = {"count": text["everyday"], "total": len(background_prompts())}
        yield _("Its glossary matches %(count)s of %(total)s everyday prompts that need no memory.") % sizes
    if text.get("weakness") == "missing":
        yield _("It has no disclosure, so nothing says when it matters.")
    if text.get("weakness") == "generic":
        yield _("Its disclosure would fit any prompt.")
    if "unprompted" in text:
        yield _("It has no likely prompts, so recall often misses it when a prompt uses other words.")
    if "subjects" in log:
        yield _("Shown: %(shown)s, for at least %(subjects)s unrelated subjects. Opened: %(opened)s.") % log
    if kind == FindingKind.UNUSED:
        yield _("Shown: %(shown)s. Opened: %(opened)s, by agents that do open other memories.") % log
    if kind == FindingKind.MISSED:
        yield _("An agent found it by search or on the map %(count)s times, after recall had not shown it.") % log
    if kind == FindingKind.LANGUAGE and "count" in log:
        yield _("It was needed for %(count)s prompts in a language for which its glossary has no term.") % log
    if "share" in log:
        yield _("%(share)s%% of prompts come in a language in which its glossary has no term.") % log
    if kind == FindingKind.PRIORITY:
        yield (
            _(
                "It holds one of the few high priorities, yet agents never opened it, while they opened other "
                "memories %(others)s times."
            )
            % log
        )
