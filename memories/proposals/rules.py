"""Which memories are rules for everyone, and who has to ask before changing one."""

from access.acting import acting_by_token
from access.people import is_owner, is_team
from memories.boot import BOOT_URIS
from memories.models import Node, NodeQuerySet
from memories.uris import Uri

RULE_PRIORITY = 0


def is_rule(uri: Uri, priority: int) -> bool:
    return not uri.is_personal and (priority == RULE_PRIORITY or uri in BOOT_URIS)


def rules() -> NodeQuerySet:
    return (Node.objects.at(BOOT_URIS) | Node.objects.filter(priority=RULE_PRIORITY)).filter(person=None)


def needs_approval() -> bool:
    """An agent follows whatever text it has read, so an owner's token asks too."""
    return is_team() and (acting_by_token() or not is_owner())
