"""Values on which the processes of one server agree, although each may have a home of its own."""

import secrets

from access.models import SharedValue


def agreed_value(name: str, proposal: str) -> str:
    """The first proposal stands."""
    return SharedValue.objects.get_or_create(name=name, defaults={"value": proposal})[0].value


def shared_secret_key() -> str:
    """It signs only sessions, which whoever reads this table can read as well."""
    return agreed_value("secret key", secrets.token_urlsafe(50))
