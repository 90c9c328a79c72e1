"""The forms by which staff write memories. They check only types: the rules are the services'."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from access.clients import ADMIN
from common.errors import Conflict
from common.text import one_line
from memories.diffs import Difference, differences
from memories.history import Author
from memories.models import Memory, Node, Revision
from memories.policy import DEFAULT_PRIORITY, check_fields
from memories.services import WRITABLE, Draft, Edit, Receipt, update_memory
from memories.sources import SYNCED_FIELDS
from memories.uris import Uri, check_title
from web.forms import LongText, refusals_on

MAX_VERSION = 2**31 - 1


def author_of(request: HttpRequest) -> Author:
    return Author(request.user.get_username(), ADMIN)


class Lines(LongText):
    """A list, with an item a line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        return [item.strip() for item in super().clean(value).split("\n") if item.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


class GlossaryField(Lines):
    """The console's script turns its lines into chips."""

    def __init__(self, **options: Any) -> None:
        super().__init__(label=_("Glossary"), widget=forms.Textarea({"rows": 3, "data-chips": _("Remove")}), **options)


class OneLine(forms.CharField):
    """A browser's one-line box drops line breaks, which an agent may have written. That is no edit."""

    def prepare_value(self, value: Any) -> Any:
        return value and one_line(value)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return one_line(initial or "") != one_line(data or "")


class CueFields(forms.Form):
    disclosure = OneLine(
        label=_("Disclosure"), required=False, help_text=_("Name the one situation in which this memory matters.")
    )
    glossary = GlossaryField(help_text=_("Add specific words that people type, in each language that they use."))


class MemoryFields(CueFields):
    content = LongText(label=_("Content"), rows=12, help_text=_("Keep to one topic. You can use Markdown."))
    likely_prompts = Lines(
        label=_("Likely prompts"),
        rows=4,
        help_text=_(
            "Write up to eight things that someone might type when they need this memory, one per line, in everyday "
            "words."
        ),
    )
    paths = Lines(
        label=_("Paths"),
        rows=2,
        help_text=_("List the files that this memory is about, one glob per line, such as src/billing/**."),
    )
    priority = forms.IntegerField(
        label=_("Priority"),
        initial=DEFAULT_PRIORITY,
        min_value=0,
        help_text=_("Use 0 for a core rule, 1 for a key fact, and 2 or more for an ordinary memory."),
    )


def check_has_title(text: str) -> None:
    """The form opens with the parent's address, which is not yet a memory's."""
    uri = Uri.parse(text)
    if uri.is_root or (text.endswith("/") and Node.objects.at([uri]).exists()):
        raise forms.ValidationError(_("Add a title at the end, such as %s.") % uri.child("deploy_steps"))


class NewMemoryForm(MemoryFields):
    uri = forms.CharField(
        label=_("URI"),
        help_text=_("This is the memory's address, such as project://shop/deploy. Its parent must already exist."),
        validators=[check_has_title],
    )

    def draft(self) -> Draft:
        fields = dict(self.cleaned_data)
        uri = Uri.parse(fields.pop("uri"))
        return Draft(uri.parent, uri.title, **fields)


class Versioned(forms.Form):
    """Saves only the fields that were edited here, and refuses once if the node has changed since the form opened."""

    version = forms.IntegerField(widget=forms.HiddenInput, required=False, min_value=1, max_value=MAX_VERSION)
    seen = forms.IntegerField(widget=forms.HiddenInput, required=False)  # the later version that a refusal showed

    node: Node
    missed: Sequence[Difference] = ()

    @cached_property
    def opened(self) -> Memory:
        return (
            Revision.objects.filter(node_uuid=self.node.uuid, version=self.cleaned_data["version"]).first() or self.node
        )

    def edit(self) -> Edit:
        typed = {name: self.cleaned_data[name] for name in WRITABLE if name in self.fields}
        changed = {
            name: value
            for name, value in typed.items()
            if self.fields[name].has_changed(getattr(self.opened, name), self[name].data)
        }
        terms, before = set(changed.pop("glossary", self.opened.glossary)), set(self.opened.glossary)
        expected = self._expected_version()
        return Edit(**changed, glossary_add=[*terms - before], glossary_remove=[*before - terms], version=expected)

    def _expected_version(self) -> int | None:
        """Teaching an example beside an open form makes a version, but changes nothing that the form shows."""
        version: int | None = self.cleaned_data["seen"] or self.cleaned_data["version"]
        known = version and Revision.objects.filter(node_uuid=self.node.uuid, version=version).first()
        since = known and {name for name in ("uri", *WRITABLE) if getattr(known, name) != getattr(self.node, name)}
        return self.node.version if since == {"examples"} and "examples" not in self.fields else version

    @contextmanager
    def catching_up(self) -> Iterator[None]:
        """On a conflict, show what the other edit did, and let the next save go through knowingly."""
        try:
            yield
        except Conflict:
            self.missed = differences(self.opened, self.node, whole=True)
            self.data = {**self.data.dict(), "seen": self.node.version}  # type: ignore[attr-defined]
            raise

    def write_edit(self, author: Author) -> Receipt:
        with self.catching_up():
            return update_memory(self.node.uuid, self.edit(), author)


class VersionedForm(Versioned):
    def __init__(self, node: Node, data: Any = None, **initial: Any) -> None:
        super().__init__(data, initial=vars(node) | initial)
        self.node = node
        if node.is_followed:
            self._offer_less()

    def _offer_less(self) -> None:
        if priority := self.fields.get("priority"):
            priority.widget.attrs["min"], priority.help_text = DEFAULT_PRIORITY, ""
        for name in SYNCED_FIELDS:
            if name not in self.data:  # one that was sent all the same is refused, and its text kept
                self.fields.pop(name, None)


class CuesForm(VersionedForm, CueFields):
    pass


class EditMemoryForm(VersionedForm, MemoryFields):
    pass


class SplitParentForm(VersionedForm, CueFields):
    content = LongText(label=_("What stays in the parent"), rows=3)


class SplitChildForm(CueFields):
    keep = forms.BooleanField(label=_("Make this a child"), required=False, initial=True)
    title = forms.CharField(label=_("Title"), required=False)
    content = LongText(label=_("Content"), rows=4)

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("keep") and not self.cleaned_data.get("disclosure"):
            self.add_error("disclosure", _("Give each child a disclosure of its own."))
        if self.cleaned_data.get("keep") and not self.errors:
            with refusals_on(self):  # here too, so that the error stands beside its own part
                check_fields(
                    Node(
                        priority=DEFAULT_PRIORITY,
                        **{name: self.cleaned_data[name] for name in ("content", "disclosure", "glossary")},
                    )
                )
                check_title(self.cleaned_data["title"] or "1")
        return self.cleaned_data


class MoveForm(forms.Form):
    uri = forms.CharField(label=_("New URI"), help_text=_("Its children move with it. The new parent must exist."))
