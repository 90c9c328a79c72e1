"""Saving and removing checks."""

from collections.abc import Sequence
from uuid import UUID

from django.utils.translation import gettext as _

from common.errors import Invalid
from common.text import storable
from memories.selectors import node_with_uuid
from memories.services import writing
from recall.checks.expectations import Expectation
from recall.checks.models import Result, SavedCheck
from recall.pipeline.cleaning import clean_prompt
from recall.settings import MAX_QUERY_CHARS

MAX_CHECKS = 500  # each costs a recall after every write
MAX_PROMPT_CHARS = MAX_QUERY_CHARS.default  # which is also the most that recall can be set to read
MAX_PROJECT_CHARS = 1000


def as_saved(prompt: str) -> str:
    """What recall reads of a prompt: credentials are masked, and a very long one loses its middle."""
    return clean_prompt(prompt, MAX_PROMPT_CHARS)[0]


def save_check(expectation: Expectation) -> SavedCheck:
    """It replaces a check of the same prompt and memory that says the opposite."""
    prompt, project = as_saved(expectation.prompt), storable(expectation.project)
    if not prompt:
        raise Invalid(
            _("A check needs a prompt, and this one is empty or no longer stored. Run it on the Recall page.")
        )
    if len(project) > MAX_PROJECT_CHARS:
        raise Invalid(
            _("The project's name is over %(limit)s characters. Choose one from the list.") % {"limit": "1,000"}
        )
    with writing():  # so that neither a purge nor another check falls between looking and saving
        node = node_with_uuid(expectation.node_uuid)
        if node.is_boot:
            raise Invalid(_("Agents get this memory in full when a session starts, so recall never shows it."))
        same = SavedCheck.objects.filter(prompt=prompt, project=project, node_uuid=node.uuid)
        same.exclude(person=node.person_id).delete()  # from before the memory moved between personal and shared
        check, is_new = SavedCheck.objects.get_or_create(
            prompt=prompt,
            project=project,
            node_uuid=node.uuid,
            defaults={"should": expectation.should, "person_id": node.person_id},
        )
        if is_new and SavedCheck.objects.count() > MAX_CHECKS:
            raise Invalid(
                _("There are %(limit)s checks, which is the limit. Remove some under Upkeep, Checks.")
                % {"limit": MAX_CHECKS}
            )
        if check.should != expectation.should:
            check.should, check.result, check.cause, check.judged_on = expectation.should, Result.UNJUDGED, "", ""
            check.save()
    return check


def remove_check(prompt: str, project: str, node_uuid: UUID) -> None:
    SavedCheck.objects.filter(prompt=as_saved(prompt), project=project, node_uuid=node_uuid).delete()


def remove_checks_of(node_uuids: Sequence[UUID]) -> None:
    SavedCheck.everyones.filter(node_uuid__any=node_uuids).delete()
