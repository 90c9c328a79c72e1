"""The admin writes through the same services as everything else, so caps, history and indexing hold."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Concat
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from access.people import is_team
from common.digests import digest
from common.errors import Conflict, Forbidden, Refusal
from memories.forms import CueFields, MemoryFields, NewMemoryForm, Versioned, author_of
from memories.index.updates import rebuild_index
from memories.models import Change, Glossary, Node, Revision
from memories.services import (
    Draft,
    create_memory,
    delete_memory,
    move_memory,
    one_change,
    refuse_boot,
    set_priority,
    writing,
)
from memories.sources import SYNCED_FIELDS, change_the_file
from memories.uris import Uri
from web.admin import ReadOnlyAdmin, ServiceAdmin, ServiceForm

LISTED_BEFORE_DELETE = 100


class GlossaryForm(ServiceForm, Versioned):
    glossary = CueFields.base_fields["glossary"]
    node_uuid = forms.UUIDField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial["node_uuid"] = self.instance.uuid

    def write(self) -> Node:
        self.node = self.instance
        return self.write_edit(author_of(self.request)).node


class NodeForm(GlossaryForm):
    address = NewMemoryForm.base_fields["uri"]
    content, disclosure, likely_prompts, paths, priority = (
        MemoryFields.base_fields[name] for name in ("content", "disclosure", "likely_prompts", "paths", "priority")
    )

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        return (
            self.instance.uri
            if field_name == "address" and self.instance.pk
            else super().get_initial_for_field(field, field_name)
        )

    @one_change()
    def write(self) -> Node:
        if self.instance.is_followed:  # so the form has no address
            return super().write()
        uri, author = Uri.parse(self.cleaned_data["address"]), author_of(self.request)
        if not self.instance.pk:
            fields = {name: self.cleaned_data[name] for name in MemoryFields.base_fields}
            return create_memory(Draft(uri.parent, uri.title, **fields), author).node
        node = super().write()
        return node if uri == self.opened.uri else move_memory(node.uri, uri, author).node


def for_all(description: Any, name: str, write: Callable[[QuerySet[Node], HttpRequest], object]) -> Callable[..., None]:
    """A bulk action that applies to all of the selected nodes, or to none."""

    def action(model_admin: admin.ModelAdmin, request: HttpRequest, nodes: QuerySet[Node]) -> None:  # type: ignore[type-arg]
        try:
            with writing():
                write(nodes, request)
        except Refusal as refusal:
            model_admin.message_user(request, str(refusal), messages.ERROR)
        else:
            model_admin.message_user(request, _("Done."))

    action.__name__ = name
    return admin.action(description=description, permissions=["change"])(action)


def _prioritise(priority: int) -> Callable[[QuerySet[Node], HttpRequest], object]:
    return lambda nodes, request: set_priority([node.uuid for node in nodes], priority, author_of(request))


def _tops(nodes: Iterable[Node]) -> list[Node]:
    """Those that are under none of the others."""
    tops: list[Node] = []
    for node in sorted(nodes, key=lambda node: (node.domain, node.path.split("/"))):
        if not (tops and tops[-1].uri.contains(node.uri)):
            tops.append(node)
    return tops


def _seal(nodes: Iterable[Node]) -> str:
    """Any write in one of their subtrees changes it."""
    return digest(
        sorted({row for node in nodes for row in Node.objects.subtree(node.uri).values_list("uuid", "version")})
    )


class SearchedByUri(admin.ModelAdmin):  # type: ignore[type-arg]
    search_fields = ("full_uri", "content", "disclosure", "glossary", "likely_prompts", "paths")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        full_uri = Concat("domain", Value("://"), "path", output_field=TextField())
        return super().get_search_results(request, queryset.alias(full_uri=full_uri), search_term)


class MemoryAdmin(SearchedByUri, ServiceAdmin):
    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        """A memory that was deleted and brought back has a new row, and a form that was open follows it there."""
        with suppress(ValidationError, Node.DoesNotExist):
            if "node_uuid" in request.POST and not self.get_object(request, object_id):
                node = Node.objects.get(uuid=request.POST["node_uuid"])
                return redirect(f"admin:memories_{self.opts.model_name}_change", node.pk, preserve_request=True)
        return super().change_view(request, object_id, *args, **options)


@admin.register(Node)
class NodeAdmin(MemoryAdmin):
    form = NodeForm
    fields = (
        "address",
        "content",
        "disclosure",
        "glossary",
        "likely_prompts",
        "paths",
        "priority",
        "version",
        "seen",
        "node_uuid",
    )
    list_display = ("__str__", "priority", "disclosure", "updated_at")
    list_filter = ("domain", "priority")
    list_per_page = 50
    ordering = ("domain", "path")
    actions = (
        for_all(_("Set priority 0"), "priority_0", _prioritise(0)),
        for_all(_("Set priority 1"), "priority_1", _prioritise(1)),
        for_all(_("Set priority 2"), "priority_2", _prioritise(2)),
        for_all(_("Rebuild"), "rebuild", lambda nodes, request: [rebuild_index(node) for node in nodes]),
    )

    def get_readonly_fields(self, request: HttpRequest, obj: Node | None = None) -> tuple[str, ...]:
        return ("address", *SYNCED_FIELDS) if obj and obj.is_followed else ()

    @admin.display(description=_("URI"))
    def address(self, node: Node) -> str:
        return change_the_file(node).replace("`", "")

    def has_delete_permission(self, request: HttpRequest, obj: Node | None = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and obj.is_followed and not obj.is_docs_root)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        doomed = sorted({str(below) for node in objs for below in Node.objects.subtree(node.uri).addresses()})
        protected = [str(node) for node in objs if node.is_boot]
        protected += [change_the_file(node) for node in _tops(objs) if node.is_followed and not node.is_docs_root]
        listed = doomed[:LISTED_BEFORE_DELETE] + ["…"] * (len(doomed) > LISTED_BEFORE_DELETE)
        return listed, {Node._meta.verbose_name_plural: len(doomed)}, set(), protected

    def message_user(self, *args: Any, **options: Any) -> None:
        """The admin says "done" inside the transaction, which may yet be taken back to wait for an owner."""
        transaction.on_commit(partial(super().message_user, *args, **options))

    def delete_view(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        return self._sealed(request, partial(super().delete_view, request, *args, **options))

    def response_action(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        return self._sealed(request, partial(super().response_action, request, *args, **options))

    def _sealed(self, request: HttpRequest, view: Callable[[], Any]) -> Any:
        """A confirmation carries the seal of what it lists. If a delete is refused, so is the admin's log of it."""
        try:
            with writing():
                response = view()
                context = getattr(response, "context_data", None) or {}
                if "model_count" in context:
                    context["seal"] = _seal(context.get("queryset") or [context["object"]])
                return response
        except (Conflict, Forbidden) as refusal:
            self.message_user(request, str(refusal), messages.WARNING)
            return redirect(request.get_full_path())

    @one_change()
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Node]) -> None:
        if request.POST.get("seal") != _seal(queryset):
            raise Conflict(
                _("The memories under this one have changed meanwhile, so nothing was deleted. Check the list again.")
            )
        for node in queryset:
            refuse_boot(node.uri)
        for node in _tops(queryset):
            delete_memory(node.uri, author_of(request))


@admin.register(Glossary)
class GlossaryAdmin(MemoryAdmin):
    form = GlossaryForm
    fields = ("glossary", "version", "seen", "node_uuid")
    list_display = ("__str__", "glossary")
    list_per_page = 50
    ordering = ("domain", "path")
    has_add_permission = ReadOnlyAdmin.has_add_permission
    has_delete_permission = ReadOnlyAdmin.has_delete_permission


@admin.register(Change)
class ChangeAdmin(ReadOnlyAdmin):
    list_display = ("created_at", "operation", "actor", "client_type", "session_id")
    list_filter = ("operation",)
    list_select_related = ("person",)

    def get_list_display(self, request: HttpRequest) -> tuple[str, ...]:
        return (*self.list_display, "person") if is_team() else self.list_display

    def get_exclude(self, request: HttpRequest, obj: Change | None = None) -> tuple[str, ...]:
        return () if is_team() else ("person", "approver")


@admin.register(Revision)
class RevisionAdmin(SearchedByUri, ReadOnlyAdmin):
    list_display = ("__str__", "version", "deleted")
    exclude = ("person",)
