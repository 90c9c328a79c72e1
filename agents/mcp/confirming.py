"""The tools for a host that asks its user only about those marked destructive, and refuses them if nobody is there.

An update can be undone, so it need not wait for anyone. A change to a boot memory instructs every later session, so it
does. A mark holds for a whole tool, which is why that change has a tool of its own.
"""

from pydantic import Field

from agents.layouts import receipt_text
from agents.mcp.toolbox import Tool
from agents.mcp.writing import CreateNode, UpdateNode, WritingTool
from common.errors import Forbidden, Invalid
from memories.boot import BOOT_URIS
from memories.history import Author
from memories.models import Node
from memories.services import Draft, Edit, create_memory, update_memory, writing
from memories.uris import Uri


class UpdateBoot(WritingTool):
    """Change or create a boot memory, such as core://agent. The user confirms it."""

    name = "lore_update_boot"
    destructive = True
    keeps_blank = ("old_text", "new_text")

    uri: str
    append: str = ""
    old_text: str | None = None
    new_text: str | None = None
    content: str | None = Field(None, description="The whole new text.")
    version: int | None = None

    @writing()
    def run(self, caller: Author) -> str:
        if (uri := Uri.parse(self.uri)) not in BOOT_URIS:
            raise Invalid(f"{uri.quoted} is not a boot memory. Use lore_update_node.")
        if Node.objects.at([uri]).exists():
            edit = Edit(**self.model_dump(exclude={"uri", "session_id", "version"}), version=self.version or None)
            receipt = update_memory(uri, edit, caller)
        elif content := self.content or self.append:
            receipt = create_memory(Draft(uri.parent, uri.title, content, priority=0), caller)
        else:
            raise Invalid(f"{uri.quoted} has not been written yet. Give its text in `content`.")
        return receipt_text(f"Saved {uri}\nVersion: {receipt.node.version}", receipt)


class CreateUnasked(CreateNode):
    def run(self, caller: Author) -> str:
        parent, title = self.place()
        _refuse_boot(parent.child(title))
        return super().run(caller)


class UpdateUnasked(UpdateNode):
    destructive = False

    def run(self, caller: Author) -> str:
        _refuse_boot(Uri.parse(self.uri))
        return super().run(caller)


UNASKED: dict[type[Tool], type[Tool]] = {CreateNode: CreateUnasked, UpdateNode: UpdateUnasked}


def _refuse_boot(uri: Uri) -> None:
    if uri in BOOT_URIS:
        raise Forbidden(f"{uri.quoted} is a boot memory. Write it with {UpdateBoot.name}, which the user confirms.")
