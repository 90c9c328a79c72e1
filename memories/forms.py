"""The forms by which staff write memories. They check only types: the rules are the services'."""

from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from memories.diffs import Difference, differences
from memories.history import Author
from memories.models import Node, Revision
from memories.policy import DEFAULT_PRIORITY
from memories.services import Draft, Edit, Receipt, update_memory
from memories.uris import Uri
from wire.clients import ADMIN
from wire.errors import Conflict
from wire.pages import LongText


def author_of(request: HttpRequest) -> Author:
    return Author(request.user.get_username(), ADMIN)


class GlossaryField(LongText):
    """A term a line, which the console's script turns into chips."""

    def __init__(self, **options: Any) -> None:
        super().__init__(label=_("Glossary"), widget=forms.Textarea({"rows": 3, "data-chips": _("Remove")}), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        return [term for term in super().clean(value).split("\n") if term.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


class CueFields(forms.Form):
    disclosure = forms.CharField(
        label=_("Disclosure"), required=False, help_text=_("The one situation in which this memory matters.")
    )
    glossary = GlossaryField(help_text=_("Specific words that people type, in each of their languages."))


class MemoryFields(CueFields):
    content = LongText(label=_("Content"), rows=12, help_text=_("One topic, in Markdown."))
    priority = forms.IntegerField(
        label=_("Priority"),
        initial=DEFAULT_PRIORITY,
        min_value=0,
        help_text=_("0 is core, 1 a key fact, and 2 or more ordinary."),
    )


class NewMemoryForm(MemoryFields):
    uri = forms.CharField(label=_("URI"), help_text=_("Such as project://shop/deploy. Its parent must exist."))

    def draft(self) -> Draft:
        fields = dict(self.cleaned_data)
        uri = Uri.parse(fields.pop("uri"))
        return Draft(uri.parent, uri.title, **fields)


class VersionedForm(forms.Form):
    """Edits a node, unless somebody else has since the form was opened."""

    version = forms.IntegerField(widget=forms.HiddenInput, min_value=1, max_value=2**31 - 1)

    def __init__(self, node: Node, data: Any = None, **initial: Any) -> None:
        super().__init__(data and data.copy(), initial=vars(node) | initial)
        self.node = node
        self.missed: list[Difference] = []

    def edit(self) -> Edit:
        changed = {name: self.cleaned_data[name] for name in self.changed_data}
        return Edit(**changed | {"version": self.cleaned_data["version"]})

    def save(self, author: Author) -> Receipt:
        try:
            return update_memory(self.node.uuid, self.edit(), author)
        except Conflict:
            self.catch_up()
            raise

    def catch_up(self) -> None:
        """Show what the other edit did, and let the next save go through knowingly."""
        opened = Revision.objects.filter(node_uuid=self.node.uuid, version=self.cleaned_data["version"]).first()
        self.missed = differences(opened, self.node)
        self.data["version"] = self.node.version  # type: ignore[index]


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
        return self.cleaned_data


class MoveForm(forms.Form):
    uri = forms.CharField(label=_("New URI"), help_text=_("Its children move with it. The new parent must exist."))
