"""The requests and replies of the memory routes."""

from typing import Any

from rest_framework import serializers

from access.clients import SessionId
from memories.policy import DEFAULT_PRIORITY
from memories.uris import DEFAULT_DOMAIN
from web.shapes import Shape, Text


class OptionalText(Text):
    """Stored as "", and shown as null."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: str) -> Any:
        return value or None


class Source(OptionalText):
    def __init__(self) -> None:
        super().__init__(help_text="The file and line, if it is a repository's text, such as `docs/deploy.md:12`.")


class Terms(serializers.ListField):
    child = Text()


class NodeAddress(Shape):
    domain = Text(default=DEFAULT_DOMAIN)
    path = Text(default="", help_text="Empty for the domain's root.")


class InConversation(Shape):
    session_id = SessionId()


class CreateNode(InConversation):
    domain = Text(default=DEFAULT_DOMAIN)
    parent_path = Text(default="")
    title = Text(default="", help_text="Left out: the next free number.")
    content = Text(default="")
    priority = serializers.IntegerField(default=DEFAULT_PRIORITY)
    disclosure = Text(default="")
    glossary = Terms(default=list)
    likely_prompts = Terms(default=list, help_text="Up to eight things that a user might type when it is needed.")
    paths = Terms(default=list, help_text="Globs of the files that it is about, such as `src/billing/**`.")


class UpdateNode(InConversation):
    content = Text(required=False)
    priority = serializers.IntegerField(required=False)
    disclosure = Text(required=False, help_text="An empty string clears it.")
    glossary = Terms(required=False, help_text="Replaces the list.")
    glossary_add = Terms(required=False)
    glossary_remove = Terms(required=False)
    likely_prompts = Terms(required=False, help_text="Replaces the list.")
    paths = Terms(required=False, help_text="Replaces the list.")
    append = Text(required=False, help_text="A paragraph to add to the content.")
    old_text = Text(required=False, help_text="A piece that occurs once in the content.")
    new_text = Text(required=False, help_text="What replaces it.")
    version = serializers.IntegerField(
        required=False, help_text="The one that was read. If it is stale, the reply is 409."
    )


class MoveNode(InConversation):
    old_uri = Text()
    new_uri = Text()


class GlossaryEntry(Shape):
    keyword = serializers.CharField()
    node_uuid = serializers.CharField()


class ChangeGlossary(InConversation, GlossaryEntry):
    pass


class SaveBoot(InConversation):
    nodes = serializers.DictField(child=Text(), help_text="Content by boot URI.")


class Summary(Shape):
    uri = Text()
    node_uuid = serializers.UUIDField(source="uuid")
    priority = serializers.IntegerField()
    disclosure = OptionalText()


class NodeDetail(Summary):
    domain = Text()
    path = Text()
    content = Text()
    glossary_keywords = Terms(source="glossary")
    likely_prompts = Terms()
    paths = Terms()
    source = Source()  # type: ignore[assignment]
    aliases = Terms(default=list)
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()
    version = serializers.IntegerField()
    is_virtual = serializers.BooleanField(source="uri.is_root")


class ChildSummary(Summary):
    content_snippet = Text(source="snippet")
    approx_children_count = serializers.IntegerField(source="child_count")


class NewerMemory(Shape):
    uri = Text()
    written_at = serializers.DateTimeField()


class NodeReply(Shape):
    node = NodeDetail()
    children = ChildSummary(many=True)
    newer = NewerMemory(
        allow_null=True, help_text="A later memory that says nearly the same, and may replace this one."
    )
    waiting = serializers.IntegerField(help_text="How many of your changes to it still wait for an owner.")


class Success(Shape):
    success = serializers.BooleanField(default=True)


class WriteReply(Success):
    operation = Text()
    uri = Text(source="receipt.node.uri")
    path = Text(source="receipt.node.path")
    node_uuid = serializers.UUIDField(source="receipt.node.uuid")
    version = serializers.IntegerField(source="receipt.node.version")
    warnings = Terms(source="receipt.warnings")
    policy_warnings = Terms(source="receipt.warnings")


class DeleteReply(WriteReply):
    deleted_uri = Text(source="receipt.node.uri")


class MoveReply(WriteReply):
    old_uri = Text()
    new_uri = Text(source="receipt.node.uri")


class GlossaryReply(Success, GlossaryEntry):
    pass


class GlossaryList(Shape):
    glossary = GlossaryEntry(many=True)


class DomainCount(Shape):
    domain = Text()
    root_count = serializers.IntegerField()


class BootMemory(Shape):
    uri = Text(source="node.uri")
    node_uuid = serializers.UUIDField(source="node.uuid")
    content = Text(source="node.content")
    priority = serializers.IntegerField(source="node.priority")
    disclosure = OptionalText(source="node.disclosure")
    scope = Text(source="role.scope")
    boot_role_label = Text(source="role.label")
    boot_purpose = Text(source="role.purpose")


class RecentMemory(Summary):
    created_at = serializers.DateTimeField(source="content_written_at")


class BootReply(Shape):
    total = serializers.IntegerField()
    loaded = serializers.IntegerField()
    failed = Terms()
    core_memories = BootMemory(many=True)
    recent_memories = RecentMemory(many=True)


class BootResult(Shape):
    uri = Text()
    status = Text(help_text="`created`, `updated`, `unchanged`, `proposed` or `failed`.")
    node_uuid = serializers.UUIDField(allow_null=True)
    detail = OptionalText()
    warnings = Terms()


class SaveBootReply(Shape):
    results = BootResult(many=True)


class RebuildReply(Success):
    queued = serializers.IntegerField(help_text="Memories to index again. `index.pending` in health counts them down.")
