"""From a model's answer to the memories that it would leave, and from those to the library."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from django.utils.translation import gettext as _

from common.errors import Conflict, Refusal
from memories import policy
from memories.heirs import hand_down_prompts
from memories.history import Author
from memories.models import Change, Memory, Node
from memories.services import (
    WRITABLE,
    Draft,
    Edit,
    create_memories,
    delete_memory,
    one_change,
    refuse_boot,
    update_memory,
)
from memories.splitting import free_title, glossary_in
from upkeep.dream.facts import compare
from upkeep.dream.flaws import Code, Flaw
from upkeep.dream.models import Action, Proposal
from upkeep.dream.prompt import Merge, Rewrite, Split

STORED = ("domain", "path", *WRITABLE)
OPERATIONS: dict[str, Change.Operation] = {Action.MERGE: Change.Operation.MERGE, Action.SPLIT: Change.Operation.SPLIT}


@dataclass(frozen=True)
class Revised:
    before: Sequence[Node]
    after: Sequence[Node]  # the first as it would be, and then its new children

    @property
    def stored(self) -> list[dict[str, Any]]:
        return [_fields(node, STORED) for node in self.after]

    @property
    def changes_nothing(self) -> bool:
        return self.stored == [_fields(node, STORED) for node in self.before]

    def flaws(self) -> list[Flaw]:
        try:  # first, so that no other flaw quotes a credential
            for node in self.after:
                policy.check_fields(node)
                policy.check_no_credentials(node, WRITABLE)
        except Refusal as refusal:
            return [Flaw(Code.BREAKS_RULE, str(refusal), fatal=True)]
        others = Node.objects.exclude(pk__any=[node.pk for node in self.before])
        linked = any(others.filter(content__contains=str(node.uri)).exists() for node in self.before[1:])
        return [*compare(self.before, self.after), *[Flaw(Code.LINKED)] * linked]


def revise(nodes: Sequence[Node], answer: Merge | Split | Rewrite) -> Revised:
    """The model gives only words. Addresses, priorities, and the terms and prompts that exist are ours to carry."""
    first = Node(**_fields(nodes[0], STORED))
    first.disclosure = answer.matters_when
    if answer.content and answer.content != first.content.strip():
        first.content = answer.content
    children = []
    if isinstance(answer, Merge):
        first.priority = min(node.priority for node in nodes)
        for name, rule in policy.LISTS.items():
            setattr(first, name, rule.tidy(item for node in nodes for item in getattr(node, name)))
        if len(first.likely_prompts) > policy.MAX_LIKELY_PROMPTS:  # only guesses, so each side gives up its last
            in_turns = chain.from_iterable(zip_longest(*(node.likely_prompts for node in nodes), fillvalue=""))
            first.likely_prompts = policy.tidy_prompts(in_turns)[: policy.MAX_LIKELY_PROMPTS]
    elif isinstance(answer, Split):
        children = _children(nodes[0], answer)
        _hand_down(first, children)
    else:
        first.glossary = policy.tidy_glossary([*first.glossary, *answer.terms])
    return Revised(nodes, [first, *children])


def outcome_of(proposal: Proposal) -> list[Node]:
    """Not saved: the first memory as it would be, and then its new children."""
    return [Node(**fields) for fields in proposal.after]


def carry_out(proposal: Proposal, author: Author) -> list[Node]:
    """The trial and the approval both do this. Returns what `outcome_of` describes, saved."""
    with one_change(OPERATIONS.get(proposal.action)):
        return _write(proposal, author)


def _write(proposal: Proposal, author: Author) -> list[Node]:
    for source in proposal.sources:
        refuse_boot(source.uri)
        if not Node.objects.filter(uuid=source.node_uuid, version=source.version).exists():
            text = _("%(uri)s has changed since this was proposed, so nothing was saved. A new run looks at it again.")
            raise Conflict(text % {"uri": source.uri.quoted})
    if goes := proposal.second:  # first, which frees its place at a capped priority
        if goes.person_id != proposal.first.person_id:
            raise Conflict(_("One of these memories is personal and the other is shared, so nothing was merged."))
        if Node.objects.filter(parent__uuid=goes.node_uuid).exists():
            text = _("%(uri)s now has memories under it, so nothing was merged. Move them, or reject this.")
            raise Conflict(text % {"uri": goes.uri.quoted})
        delete_memory(goes.uri, author, recursive=False)
    first, *children = outcome_of(proposal)
    stays = update_memory(proposal.first.node_uuid, Edit(**_fields(first, WRITABLE)), author).node
    drafts = [Draft(first.uri, child.uri.title, **_fields(child, WRITABLE)) for child in children]
    return [stays, *create_memories(drafts, author)]


def _children(parent: Node, answer: Split) -> list[Node]:
    taken = {child.uri.title for child in parent.children.addresses()}
    children = []
    for child in answer.children:
        uri = parent.uri.child(free_title(child.title, taken))
        taken.add(uri.title)
        children.append(
            Node(
                domain=uri.domain,
                path=uri.path,
                content=child.content,
                disclosure=child.matters_when,
                glossary=glossary_in(child.content, parent.glossary),
                priority=max(parent.priority, policy.DEFAULT_PRIORITY),  # the capped places are the owner's to give
            )
        )
    return children


def _hand_down(parent: Node, children: Sequence[Node]) -> None:
    parent.glossary = [term for term in parent.glossary if not any(term in child.glossary for child in children)]
    hand_down_prompts(parent, [parent, *children])


def _fields(memory: Memory, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(memory, name) for name in names}
