"""Only a few memories may have priority 0 or 1. Boot nodes take no place.

A write counts what its person sees: the shared memories and their own. So a shared write may leave another person
over a cap, who then keeps what they have and can add no more. Refusing it would tell of their memories, and let one
person block everyone.
"""

from collections.abc import Container, Sequence
from functools import cached_property
from uuid import UUID

from django.utils.translation import gettext as _

from common.errors import Invalid
from memories.boot import BOOT_URIS
from memories.models import Node
from memories.policy import DEFAULT_PRIORITY
from memories.settings import PRIORITY_CAPS_ON
from memories.uris import Uri
from memories.visibility import Visibility
from settings_app.declarations import Values

PRIORITY_CAPS = {0: 5, 1: 15}


class Places:
    """The capped places, as one write fills them. It needs the library lock, and writes nothing."""

    def __init__(self, settings: Values, leaving: Container[UUID] = ()) -> None:
        self._is_capped, self._leaving = settings[PRIORITY_CAPS_ON], leaving
        self._taken = dict.fromkeys(PRIORITY_CAPS, 0)

    @cached_property
    def holders(self) -> dict[int, list[Uri]]:
        """By priority, those that hold a place before the write, and keep it."""
        return {priority: cap_holders(priority, self._leaving) for priority in PRIORITY_CAPS}

    def take(self, uri: Uri, priority: int) -> bool:
        """Whether there was room for a memory that is new to this priority."""
        if not self._is_capped or priority not in PRIORITY_CAPS or uri in BOOT_URIS:
            return True
        self._taken[priority] += 1
        return len(self.holders[priority]) + self._taken[priority] <= PRIORITY_CAPS[priority]


def cap_holders(priority: int, leaving: Container[UUID] = ()) -> list[Uri]:
    nodes = Node.objects.filter(priority=priority).only("domain", "path", "uuid")
    return sorted(node.uri for node in nodes if not node.is_boot and node.uuid not in leaving)


def check_caps(entering: Sequence[Node], settings: Values, visibility: Visibility) -> None:
    places = Places(settings, leaving={node.uuid for node in entering})
    for node in entering:
        if not places.take(node.uri, node.priority):
            holders, cap = places.holders[node.priority], PRIORITY_CAPS[node.priority]
            if len(holders) < cap:
                text = _("Priority %(priority)s has room for %(free)s more, and this needs %(count)s. Choose fewer.")
                count = sum(each.priority == node.priority and not each.is_boot for each in entering)
                raise Invalid(text % {"priority": node.priority, "free": cap - len(holders), "count": count})
            raise Invalid(
                _(
                    "Priority %(priority)s is full: %(count)s of %(cap)s places are taken. Use priority "
                    "%(default_priority)s, or first demote one of: %(names)s."
                )
                % {
                    "priority": node.priority,
                    "count": len(holders),
                    "cap": cap,
                    "default_priority": DEFAULT_PRIORITY,
                    "names": ", ".join(map(str, filter(visibility.sees, holders[:cap])))
                    or _("other projects' memories"),
                }
            )
