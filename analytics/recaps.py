"""Where each person's latest conversations left off, in each project and on each branch. They are not memories."""

from django.db.models import Exists, OuterRef, QuerySet

from analytics.conversations import NOT_CONVERSATIONS
from analytics.models import LoggedRecall, Phase, Recap
from analytics.settings import STORE_PROMPTS
from common.db.disk import bookkeeping
from common.text import clip, storable
from credentials.spotting import masked
from memories.history import Author
from memories.projects import spellings_of
from memories.visibility import Visibility
from settings_app.declarations import Values

KEPT = 3  # for each person, project and branch
ANSWER_CHARS = 2000
MASKED_CHARS = 20_000  # masked before it is cut short, since half of a credential may not be recognised
PROJECT_CHARS = 100  # it is part of an index


@bookkeeping
def note_turn_end(agent: Author, branch: str, answer: str, settings: Values) -> None:
    if not settings[STORE_PROMPTS] or agent.session_id in NOT_CONVERSATIONS or not answer.strip():
        return
    project = _project(agent.visibility)
    recap = Recap(
        session_id=agent.session_id,
        project=project,
        branch=branch,
        first_recall=_first_recall(agent, project),
        last_answer=clip(masked(storable(answer.strip()[:MASKED_CHARS])), ANSWER_CHARS),
    )
    Recap.objects.bulk_create(
        [recap],
        update_conflicts=True,
        unique_fields=["person", "session_id", "project", "branch"],
        update_fields=["first_recall", "last_answer", "ended_at"],
    )
    here = Recap.objects.filter(project=project, branch=branch)
    Recap.objects.filter(pk__in=here.order_by("-ended_at").values("pk")[KEPT:]).delete()


def last_recap(agent: Author, branch: str) -> Recap | None:
    """None for a conversation that is resumed or compacted, which knows where it stands."""
    own = _latest_first()
    here = own.filter(project=_project(agent.visibility), branch=branch)
    return here.exclude(Exists(own.filter(session_id=agent.session_id))).first()


def recap_with_earlier(recap_id: int, agent: Author) -> list[Recap]:
    """That one first. None of them, if the agent may not see it."""
    own = _latest_first()
    visible = own.filter(project=_project(agent.visibility)) if agent.visibility.only_own else own
    if not (recap := visible.filter(pk=recap_id).first()):
        return []
    return [recap, *own.filter(project=recap.project, branch=recap.branch, ended_at__lt=recap.ended_at)]


def _latest_first() -> QuerySet[Recap]:
    return Recap.objects.select_related("first_recall").order_by("-ended_at")


def _first_recall(agent: Author, project: str) -> LoggedRecall | None:
    """Since the conversation came to this project."""
    ours = {"session_id": agent.session_id}
    left_later = Recap.objects.filter(**ours, ended_at__gt=OuterRef("created_at")).exclude(project=project)
    prompts = LoggedRecall.objects.filter(**ours, phase=Phase.PROMPT, projects__contained_by=agent.visibility.projects)
    prompts = prompts.exclude(Exists(left_later)).exclude(prompt="")
    return prompts.order_by("created_at").only("pk").first()


def _project(visibility: Visibility) -> str:
    """By its name rather than its memory, which may not exist yet."""
    name = next(iter(visibility.project_names), "")
    return next(iter(spellings_of(name)), name)[:PROJECT_CHARS]
