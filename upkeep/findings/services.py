"""Reading, fixing and dismissing findings."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from analytics.log import as_query_id
from analytics.models import LoggedRecall
from common.errors import Conflict, Invalid, NotFound
from memories.history import Author
from memories.models import Node
from memories.policy import DEFAULT_PRIORITY
from memories.selectors import node_with_uuid
from memories.services import Edit, Receipt, delete_memory, update_memory, writing
from memories.visibility import EVERYTHING, Visibility
from recall.checks.models import SavedCheck
from recall.checks.teaching import teach_and_check
from upkeep.findings.freshness import catch_up
from upkeep.findings.models import Dismissal, Finding

JOB_PATIENCE_S = 60  # for a survey that is already running


def current_findings() -> QuerySet[Finding]:
    """Everyone's open findings, worst first. For jobs, since refreshing them may take minutes."""
    catch_up(JOB_PATIENCE_S, in_worker=True)
    is_dismissed = Exists(Dismissal.everyones.filter(pk=OuterRef("pk")))
    return _up_to_date(Finding.everyones.all(), Node.everyones.all()).exclude(is_dismissed)


def stored_findings(*, dismissed: bool = False, visibility: Visibility = EVERYTHING) -> QuerySet[Finding]:
    """The acting person's and the shared, without those about a memory that has changed since it was judged."""
    is_dismissed = Exists(Dismissal.objects.filter(pk=OuterRef("pk")))
    return _up_to_date(Finding.objects.all(), visibility.nodes()).filter(is_dismissed if dismissed else ~is_dismissed)


def seal_of(finding: Finding) -> str:
    """The versions that the owner was looking at. A finding keeps its id when its memory changes."""
    return f"{finding.version}-{finding.other_version or 0}"


def dismiss(finding_id: UUID) -> None:
    """For all who see the finding."""
    if not (finding := Finding.objects.filter(pk=finding_id).first()):
        raise NotFound(_("That finding no longer exists. The list below is up to date."))
    Dismissal.everyones.update_or_create(pk=finding_id, defaults={"person_id": finding.person_id})


def take_back(finding_id: UUID) -> None:
    Dismissal.objects.filter(pk=finding_id).delete()


@writing()
def edit_memory(finding_id: UUID, seal: str, edit: Edit, author: Author) -> Receipt:
    return update_memory(_unchanged(finding_id, seal).node_uuid, edit, author)


def change_terms(finding_id: UUID, seal: str, terms: Sequence[str], author: Author, *, add: bool) -> Receipt:
    if not any(map(str.strip, terms)):
        raise Invalid(_("Tick at least one term."))
    return edit_memory(finding_id, seal, Edit(glossary_add=terms) if add else Edit(glossary_remove=terms), author)


def teach_missed(finding_id: UUID, seal: str, query_id: str, author: Author) -> tuple[Receipt, SavedCheck]:
    """A missed prompt becomes an example and a saved check. That waits for the embedder, so it holds no lock."""
    finding = _unchanged(finding_id, seal)
    recall = LoggedRecall.objects.filter(pk=as_query_id(query_id)).exclude(prompt="").first()
    if recall is None:
        raise NotFound(_("The prompts behind this finding are no longer stored."))
    return teach_and_check(recall.prompt, next(iter(recall.projects), ""), finding.node_uuid, author)


def demote(finding_id: UUID, seal: str, author: Author) -> Receipt:
    return edit_memory(finding_id, seal, Edit(priority=DEFAULT_PRIORITY), author)


@writing()
def delete_one(finding_id: UUID, seal: str, author: Author, *, other: bool = False) -> Receipt:
    """Never with its children, which the finding did not show."""
    finding = _unchanged(finding_id, seal)
    if (node_uuid := finding.other_uuid if other else finding.node_uuid) is None:
        raise Invalid(_("This finding is about one memory only."))
    node = node_with_uuid(node_uuid)
    if node.children.exists():
        text = _("%(uri)s has memories under it, so nothing was deleted. Move them first.")
        raise Conflict(text % {"uri": node.uri.quoted})
    return delete_memory(node.uri, author, recursive=False)


def _up_to_date(findings: QuerySet[Finding], nodes: QuerySet[Node]) -> QuerySet[Finding]:
    return findings.filter(
        _still_at("node_uuid", "version", nodes),
        Q(other_uuid=None) | _still_at("other_uuid", "other_version", nodes),
    )


def _unchanged(finding_id: UUID, seal: str) -> Finding:
    finding = _up_to_date(Finding.objects.all(), Node.objects.all()).filter(pk=finding_id).first()
    if finding is None or seal_of(finding) != seal:
        raise Conflict(_("The memory or the finding has changed meanwhile, so nothing was done. Look at it again."))
    return finding


def _still_at(uuid: str, version: str, nodes: QuerySet[Node]) -> Q:
    return Q(Exists(nodes.filter(uuid=OuterRef(uuid), version=OuterRef(version))))
