import click
from django.conf import settings

from access.invitations import renew_invitation
from access.tokens import ensure_first_token
from loreproject.cli.preparation import migrate_database, prepare_index
from loreproject.stack.folders import write_private


@click.command(hidden=True)
def prepare() -> None:
    """Migrate the database, make the first token and prepare the model. `lore up` runs this."""
    migrate_database()
    if not settings.API_TOKEN:
        ensure_first_token(settings.HOME.token_file)
    write_private(settings.HOME.invitation_file, renew_invitation() or "")
    prepare_index()
