"""Moving in from Lore: its memories, their history, the texts that its owner changed, and its token."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from access.acting import FIRST_PERSON, acting_as
from access.models import Scope, Token
from access.tokens import grant_for, save_token
from backups.folder import BackupFile, BackupKind
from backups.format import UNNAMED, NodeRow, SettingRow, Tables
from backups.from_lore.conversion import Conversion
from backups.from_lore.defaults import DEFAULT_DIGESTS, is_lores_default
from backups.from_lore.format import LoreBackup
from backups.loading import add_to_library, all_or_nothing, replace_library
from backups.services import back_up
from backups.setting_plan import SettingPlan
from backups.staging import StagedTables
from common.errors import BadSettings, Conflict, Invalid
from common.text import clip, one_line
from memories import policy
from memories.caps import PRIORITY_CAPS, cap_holders
from memories.models import Node, Revision
from memories.services import WRITABLE
from settings_app.declarations import SETTINGS, Values
from settings_app.services import current_settings


@dataclass(frozen=True)
class Migrated:
    in_lore: int
    brought: int
    already_here: int
    memories: int  # with the parents that had to be added
    changes: int
    previous: BackupFile
    notes: list[str]


def migrate_from_lore(backup: LoreBackup, *, token: str = "", replace: bool = False) -> Migrated:
    people = {UNNAMED: FIRST_PERSON}
    with all_or_nothing(), acting_as(FIRST_PERSON):
        previous = back_up(BackupKind.BEFORE_RESTORE)
        if replace:
            conversion = Conversion(backup, present=(), known=())
            replace_library(StagedTables.of(tables := conversion.run()), people)
        else:
            known = {*Revision.everyones.values_list("node_uuid", flat=True)}
            known |= {*Node.everyones.values_list("uuid", flat=True)}
            conversion = Conversion(backup, list(Node.objects.all()), known)
            add_to_library(StagedTables.of(tables := conversion.run()), people)
        _verify(conversion, tables)
        notes = [*conversion.notes, *_broken_rules(conversion.brought)]
        plan = plan_lores_settings(backup.tables.app_settings, current_settings(), replace=replace)
        plan.carry_out()
        notes += plan.notes
        if token:
            notes.append(_keep_token(token))
    counts = len(backup.tables.paths), len(conversion.brought), conversion.already_here
    return Migrated(*counts, len(tables.nodes), len(tables.changes), previous, [one_line(note) for note in notes])


def _verify(conversion: Conversion, tables: Tables) -> None:
    """Count again in the database, while it can still be rolled back."""
    nodes = Node.objects.filter(uuid__any=[node.uuid for node in conversion.brought]).count()
    revisions = Revision.objects.filter(node_uuid__any=list({row.node_uuid for row in tables.revisions})).count()
    found = nodes + conversion.already_here, revisions
    expected = len(conversion.backup.tables.paths), len(tables.revisions)
    if found != expected:
        raise Conflict(f"Of {expected} memories and versions, {found} arrived, so nothing was changed. Report this.")


def _broken_rules(rows: list[NodeRow]) -> Iterator[str]:
    for row in rows:
        node = Node(**vars(row))
        try:
            policy.check_fields(node)
        except Invalid as refusal:
            yield f"{row.uri.quoted} is kept whole, though it is over a limit. {refusal}"
        try:
            policy.check_no_credentials(node, WRITABLE)
        except Invalid:
            yield f"{row.uri.quoted} seems to hold a credential, which agents will see. Take it out."
    for priority, cap in PRIORITY_CAPS.items():
        if (holders := len(cap_holders(priority))) > cap:
            yield f"Priority {priority} has {holders} memories for {cap} places. They stay, but no more can join."


def plan_lores_settings(rows: list[SettingRow], present: Values, *, replace: bool) -> SettingPlan:
    patch, notes, skipped, unchanged = {}, [], [], []
    for row in sorted(rows, key=lambda row: row.key):
        value = row.value.get("value") if isinstance(row.value, dict) else row.value
        if row.key not in DEFAULT_DIGESTS:
            skipped.append(clip(row.key, 100))
        elif is_lores_default(row.key, value):
            unchanged.append(row.key)
        elif not replace and present.stored.get(row.key, value) != value:
            notes.append(f"`{row.key}` is already set on this server, and stays as it is.")
        else:
            try:
                patch[row.key] = SETTINGS[row.key].validated(value)
            except BadSettings as refusal:
                notes.append(f"A setting was skipped. {refusal}")
    if unchanged:
        notes.append(f"Settings skipped, since they are Lore's defaults: {', '.join(unchanged)}.")
    if skipped:
        notes.append(f"Settings skipped, since Lore's values do not carry over: {', '.join(skipped)}.")
    return SettingPlan(present, patch, notes=[one_line(note) for note in notes])


def _keep_token(secret: str) -> str:
    if grant := grant_for(secret):
        return f"Lore's token already works here, as `{grant.name}` with the {grant.scope} scope."
    names = ("from-lore" if number == 1 else f"from-lore-{number}" for number in count(1))
    name = next(name for name in names if not Token.objects.filter(name=name).exists())
    save_token(name, Scope.WRITE, secret)
    return f"Lore's token works here, as `{name}` with the write scope."
