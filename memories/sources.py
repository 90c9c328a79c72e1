"""The file is the truth: what only a sync may change of a followed memory."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from common.errors import Invalid
from memories.models import Memory
from memories.policy import DEFAULT_PRIORITY

SYNCED_FIELDS = ("content", "disclosure", "paths")


def change_the_file(memory: Memory) -> str:
    text = _(
        "%(uri)s follows `%(source)s` in its repository, so change the file, or list it in `.loreignore`, and commit. "
        "Here you can edit its glossary and likely prompts, or add a memory under it."
    )
    return text % {"uri": memory.uri.quoted, "source": memory.source}


def refuse_followed(memory: Memory) -> None:
    if memory.is_followed:
        raise Invalid(change_the_file(memory))


def check_edit(edited: Memory, changed: Collection[str]) -> None:
    if any(name in changed for name in SYNCED_FIELDS):
        refuse_followed(edited)
    if edited.is_followed and "priority" in changed and edited.priority < DEFAULT_PRIORITY:
        text = _("%(uri)s is a repository's text, whose priority is 2 or more. Write a key fact as its own memory.")
        raise Invalid(text % {"uri": edited.uri.quoted})


def may_restore(revision: Memory, followed: Memory | None) -> bool:
    """`followed` is the memory as it is now, if it is there and followed."""
    if not followed:
        return not revision.is_followed
    has_same_text = all(getattr(revision, name) == getattr(followed, name) for name in SYNCED_FIELDS)
    return has_same_text and revision.priority >= DEFAULT_PRIORITY


def check_removal(memory: Memory) -> None:
    """A repository's docs go all together, with their root or whatever is above it."""
    if not memory.is_docs_root:
        refuse_followed(memory)
