"""Boot nodes: fixed URIs whose whole content an agent gets at every session start."""

from dataclasses import dataclass

from django.utils.translation import gettext_noop

from access.clients import ADMIN
from access.runtimes import RUNTIMES
from memories.uris import Uri


@dataclass(frozen=True)
class BootRole:
    uri: Uri
    label: str
    purpose: str
    runtime: str = ""

    @property
    def scope(self) -> str:
        return "client" if self.runtime else "global"


BOOT_ROLES = (
    BootRole(Uri("core", "agent"), gettext_noop("Working rules"), gettext_noop("How every agent should work")),
    BootRole(Uri("core", "soul"), gettext_noop("Persona"), gettext_noop("The style and character to answer in")),
    BootRole(Uri("preferences", "user"), gettext_noop("The user"), gettext_noop("Lasting facts about the user")),
    *(
        BootRole(Uri("core", f"agent/{runtime}"), f"Rules for {runtime}", "Rules for this runtime alone", runtime)
        for runtime in RUNTIMES
    ),
)
BOOT_URIS = frozenset(role.uri for role in BOOT_ROLES)


def boot_roles_for(client_type: str) -> list[BootRole]:
    return [role for role in BOOT_ROLES if role.runtime in ("", client_type) or client_type == ADMIN]
