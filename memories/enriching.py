"""The server's side of `lore enrich`: which memories lack likely prompts, what a model is asked, and saving its answer.

A run keeps no state here. What still lacks prompts is what is left to do, and its changes share a session id.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Length

from access.acting import acting_person
from common.batches import batches_by_size
from common.errors import Invalid, Refusal
from credentials.spotting import without_credentials
from memories.boot import BOOT_URIS
from memories.history import Author
from memories.index.llm import prompt
from memories.index.llm.consent import MAY_BE_SENT
from memories.index.llm.writer import ask_now
from memories.index.models import WrittenViews
from memories.index.views import source_digest
from memories.models import Change, Node, NodeQuerySet, Revision
from memories.projects import project_of
from memories.proposals.rules import needs_approval, rules
from memories.services import Edit, one_change, update_memory
from memories.undo.plan import Plan
from memories.undo.services import undo
from memories.visibility import Visibility

RUN_PREFIX = "enrich-"
BYTES_A_TOKEN = 3  # of Chinese or code; English prose has about four
ANSWER_TOKENS_A_PROMPT = 20


@dataclass(frozen=True)
class Room:
    """What one call may hold."""

    notes: int
    bytes: int
    admits: Q


PROGRAM_ROOM = Room(20, 40_000, Q())  # the caller's own program
VIEW_LLM_ROOM = Room(4, prompt.SECTION_BYTES, MAY_BE_SENT)  # it may be a small local model


@dataclass(frozen=True)
class Batch:
    node_uuids: list[UUID]
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Work:
    batches: list[Batch]
    places: dict[str, int]  # how many of the memories each project or domain has
    elsewhere: int  # in other projects, which the caller may see but did not ask for


@dataclass(frozen=True)
class Asked:
    node_uuid: UUID
    digest: str  # of the text that the model read


@dataclass(frozen=True)
class Question:
    instructions: str
    message: str
    asked: list[Asked]


@dataclass(frozen=True)
class Outcome:
    written: int
    unanswered: list[UUID]


def plan_work(visibility: Visibility, everywhere: bool, room: Room, languages: Sequence[str]) -> Work:
    """Written memories come first, and then the docs with the shortest paths, since a run may stop at its cap."""
    wanted = visibility if everywhere or visibility.only_own else Visibility(tuple(visibility.projects), only_own=True)
    nodes = (
        _lacking(wanted)
        .filter(room.admits)
        .order_by(Length("source_file"), "source_file", "source_line", "domain", "path")
    )
    places: Counter[str] = Counter()
    sizes = {}
    for node in nodes.iterator():
        places[f"{node.domain}://{project_of(node.uri)}"] += 1
        sizes[node.uuid] = len(prompt.message_about(node, _excerpt(node.content, room)).encode())
    overhead = len(prompt.instructions(languages).encode())
    batches = [
        Batch(
            uuids,
            (overhead + sum(sizes[key] for key in uuids)) // BYTES_A_TOKEN,
            len(uuids) * prompt.question_count(languages) * ANSWER_TOKENS_A_PROMPT,
        )
        for uuids in batches_by_size(sizes, sizes.__getitem__, room.bytes, room.notes)
    ]
    return Work(batches, dict(places), _lacking(visibility).filter(room.admits).count() - len(sizes))


def question_about(uuids: Sequence[UUID], visibility: Visibility, room: Room, languages: Sequence[str]) -> Question:
    """About those that still lack likely prompts."""
    found = _lacking(visibility).filter(room.admits).in_bulk(uuids, field_name="uuid")
    nodes = [found[key] for key in dict.fromkeys(uuids) if key in found]
    lines = [
        prompt.message_about(node, _excerpt(without_credentials(node.content), room), number)
        for number, node in enumerate(nodes, 1)
    ]
    asked = [Asked(node.uuid, str(source_digest(node))) for node in nodes]
    return Question(prompt.instructions(languages), "\n".join(lines), asked)


@one_change()
def save_answer(asked: Sequence[Asked], answer: str, author: Author) -> Outcome:
    """A memory that got prompts or another text while the model wrote is left alone."""
    answers = prompt.read_answers(answer, len(asked))
    lacking = _lacking(author.visibility).in_bulk([each.node_uuid for each in asked], field_name="uuid")
    written, unanswered = 0, []
    for number, each in enumerate(asked, 1):
        node = lacking.pop(each.node_uuid, None)
        if not node or str(source_digest(node)) != each.digest:
            continue
        if number in answers and _save(node, answers[number].questions, author):
            written += 1
        else:
            unanswered.append(node.uuid)
    return Outcome(written, unanswered)


def enrich_by_view_llm(uuids: Sequence[UUID], languages: Sequence[str], author: Author) -> Outcome:
    question = question_about(uuids, author.visibility, VIEW_LLM_ROOM, languages)
    answer = ask_now(question.instructions, question.message) if question.asked else ""
    return save_answer(question.asked, answer, author)


def undo_run(run: str, author: Author) -> tuple[str, Plan]:
    """With no `run`, the author's latest. A run that touched what the author may not see counts as missing."""
    own = Change.objects.filter(person_id=acting_person())
    runs = own.filter(session_id__startswith=RUN_PREFIX, operation=Change.Operation.UPDATE)
    named = runs.filter(Q(session_id=run) if run else Q(actor=author.actor))
    for session in dict.fromkeys(named.order_by("-pk").values_list("session_id", flat=True)):
        changes = runs.filter(session_id=session)
        touched = Node.objects.filter(uuid__in=Revision.objects.filter(change__in=changes).values("node_uuid"))
        if all(author.visibility.sees(node.uri) for node in touched.addresses()):
            return session, undo(changes, author)
    raise Invalid("There is no such run of `lore enrich` to undo here. The Activity page lists all runs.")


def _lacking(visibility: Visibility) -> NodeQuerySet:
    by_view_llm = WrittenViews.objects.filter(node=OuterRef("pk")).exclude(questions=[])
    nodes = visibility.nodes().filter(~Exists(by_view_llm), likely_prompts=[], content__regex=r"\S")
    if needs_approval():  # else a whole batch would wait for an owner
        nodes = nodes.exclude(pk__in=rules().values("pk"))
    return nodes.exclude(pk__in=Node.objects.at(BOOT_URIS).values("pk"))  # recall never shows them


def _excerpt(content: str, room: Room) -> str:
    """Both ends of a text that is too long for one call."""
    data, half = content.encode(), room.bytes // 2
    if len(data) <= room.bytes:
        return content
    return (data[:half] + b"\n[...]\n" + data[-half:]).decode(errors="ignore")  # but half a character


def _save(node: Node, prompts: list[str], author: Author) -> bool:
    try:
        update_memory(node.uuid, Edit(likely_prompts=prompts), author)
    except Refusal:  # as when the model made up a credential
        return False
    return True
