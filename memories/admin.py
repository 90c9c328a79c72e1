"""The admin writes through the same services as everything else, so caps, history and indexing hold."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from common.errors import Refusal
from memories.forms import CueFields, MemoryFields, NewMemoryForm, Versioned, author_of
from memories.index.updates import rebuild_index
from memories.models import Change, Glossary, Node, Revision
from memories.services import Draft, Edit, create_memory, delete_memory, move_memory, update_memory, writing
from memories.uris import Uri
from web.admin import ReadOnlyAdmin, ServiceAdmin, ServiceForm

LISTED_BEFORE_DELETE = 100


class GlossaryForm(ServiceForm, Versioned):
    glossary = CueFields.base_fields["glossary"]

    def write(self) -> Node:
        self.node = self.instance
        return self.write_edit(author_of(self.request)).node


class NodeForm(GlossaryForm):
    address = NewMemoryForm.base_fields["uri"]
    content, disclosure, priority = (MemoryFields.base_fields[name] for name in ("content", "disclosure", "priority"))

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        return (
            self.instance.uri
            if field_name == "address" and self.instance.pk
            else super().get_initial_for_field(field, field_name)
        )

    @writing()
    def write(self) -> Node:
        uri, author = Uri.parse(self.cleaned_data["address"]), author_of(self.request)
        if not self.instance.pk:
            fields = {name: self.cleaned_data[name] for name in MemoryFields.base_fields}
            return create_memory(Draft(uri.parent, uri.title, **fields), author).node
        node = super().write()
        return node if uri == self.opened.uri else move_memory(node.uri, uri, author).node


def for_each(description: Any, name: str, write: Callable[[Node, HttpRequest], object]) -> Callable[..., None]:
    """A bulk action that applies to all of the selected nodes, or to none."""

    def action(model_admin: admin.ModelAdmin, request: HttpRequest, nodes: QuerySet[Node]) -> None:  # type: ignore[type-arg]
        try:
            with writing():
                for node in nodes:
                    write(node, request)
        except Refusal as refusal:
            model_admin.message_user(request, str(refusal), messages.ERROR)
        else:
            model_admin.message_user(request, _("Done."))

    action.__name__ = name
    return admin.action(description=description, permissions=["change"])(action)


def _prioritise(priority: int) -> Callable[[Node, HttpRequest], object]:
    return lambda node, request: update_memory(node.uuid, Edit(priority=priority), author_of(request))


@admin.register(Node)
class NodeAdmin(ServiceAdmin):
    form = NodeForm
    fields = ("address", "content", "disclosure", "glossary", "priority", "version", "seen")
    list_display = ("__str__", "priority", "disclosure", "updated_at")
    list_filter = ("domain", "priority")
    list_per_page = 50
    search_fields = ("path", "disclosure")
    ordering = ("domain", "path")
    actions = (
        for_each(_("Set priority 0"), "priority_0", _prioritise(0)),
        for_each(_("Set priority 1"), "priority_1", _prioritise(1)),
        for_each(_("Set priority 2"), "priority_2", _prioritise(2)),
        for_each(_("Rebuild"), "rebuild", lambda node, request: rebuild_index(node)),
    )

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        doomed = sorted({str(below) for node in objs for below in Node.objects.subtree(node.uri).addresses()})
        protected = [str(node) for node in objs if node.is_boot]
        return doomed[:LISTED_BEFORE_DELETE], {Node._meta.verbose_name_plural: len(doomed)}, set(), protected

    @writing()
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Node]) -> None:
        for node in queryset.order_by("-path"):  # children before their parents
            delete_memory(node.uri, author_of(request))


@admin.register(Glossary)
class GlossaryAdmin(ServiceAdmin):
    form = GlossaryForm
    fields = ("glossary", "version", "seen")
    list_display = ("__str__", "glossary")
    list_per_page = 50
    search_fields = ("path", "glossary")
    ordering = ("domain", "path")
    has_add_permission = ReadOnlyAdmin.has_add_permission
    has_delete_permission = ReadOnlyAdmin.has_delete_permission


@admin.register(Change)
class ChangeAdmin(ReadOnlyAdmin):
    list_display = ("created_at", "operation", "actor", "client_type", "session_id")
    list_filter = ("operation",)


@admin.register(Revision)
class RevisionAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "version", "deleted")
    search_fields = ("path",)
