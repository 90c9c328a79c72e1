"""The MCP tools that change memories."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from access.models import Scope
from agents.layouts import receipt_text
from agents.mcp.toolbox import Tool
from common.errors import Invalid
from memories.history import Author
from memories.services import Draft, Edit, create_memory, delete_memory, move_memory, update_memory
from memories.uris import Uri


def _distinct_ignoring_case(terms: list[str]) -> list[str]:
    return list({term.strip().casefold(): term for term in reversed(terms)}.values())


Terms = Annotated[list[str], AfterValidator(_distinct_ignoring_case)]


class WritingTool(Tool):
    scope = Scope.WRITE


class CreateNode(WritingTool):
    """Save one lasting fact. Its parent must exist."""

    name = "lore_create_node"

    uri: str = Field("", description="project://shop/deploy_steps: lowercase, any script")
    content: str = Field(description="Clear without this conversation")
    disclosure: str = Field("", description="The one situation in which it matters: When deploying the shop")
    glossary: Terms = Field(description="2-6 specific terms the user would type, in each of their languages")
    likely_prompts: list[str] = Field(
        [],
        description="Four short things the user might type when this is needed, in everyday words, not the memory's: "
        "a task, a symptom, a question. Use each of their languages. So specific that no other memory fits.",
    )
    paths: list[str] = Field([], description="Globs of its files")
    priority: int = Field(ge=0, description="Usually 2. 1: key fact (max 15). 0: vital (max 5)")
    domain: str = ""
    parent_path: str = ""
    title: str = ""

    def place(self) -> tuple[Uri, str]:
        """The parent, and the title if one was given."""
        title = self.title.strip()
        if not self.uri.strip():
            return Uri.of(self.domain, self.parent_path), title
        uri = Uri.parse(self.uri)
        if title and uri.title and uri.parent.child(title) != uri:
            raise Invalid(f"`title` disagrees with the end of {uri.quoted}. Give the whole URI, and leave `title` out.")
        return uri.parent, uri.title or title

    def run(self, caller: Author) -> str:
        parent, title = self.place()
        draft = Draft(
            parent,
            title,
            self.content,
            self.disclosure,
            self.glossary,
            self.priority,
            likely_prompts=self.likely_prompts,
            paths=self.paths,
        )
        receipt = create_memory(draft, caller)
        return receipt_text(f"Created {receipt.node.uri}", receipt, glossary=receipt.node.glossary)


class UpdateNode(WritingTool):
    """Change a memory. Open it first and pass its version. Prefer append, or old_text with new_text, to content."""

    name = "lore_update_node"
    destructive = True
    keeps_blank = ("disclosure", "old_text", "new_text")

    uri: str
    content: str | None = Field(None, description="Replaces all")
    append: str = ""
    old_text: str | None = None
    new_text: str | None = None
    version: int | None = None
    disclosure: str | None = None
    priority: int | None = Field(None, ge=0)
    glossary_add: Terms = []
    glossary_remove: Terms = []
    likely_prompts: list[str] | None = Field(None, description="Replaces all")
    paths: list[str] | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_filler(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        """A blank disclosure clears it, except beside a real change in a call that blanks other fields too.

        An empty list clears the likely prompts or the paths only if the call does nothing else.
        """
        texts = {name: arguments.get(name) for name in ("content", "append", "old_text", "disclosure")}
        blank = {name for name, text in texts.items() if isinstance(text, str) and not text.strip()}
        changes = any(text for name, text in texts.items() if name not in blank) or any(
            arguments.get(name) not in (None, "", [], "[]") for name in ("priority", "glossary_add", "glossary_remove")
        )
        lists = {"likely_prompts", "paths"}
        filled = {name for name in lists if arguments.get(name) not in (None, "", [], "[]")}
        filler = {"disclosure"} if "disclosure" in blank and len(blank) > 1 and (changes or filled) else set()
        if changes or blank or filled:
            filler |= lists - filled
        if arguments.get("version") in (0, "0"):  # the first is 1
            filler.add("version")
        return {name: value for name, value in arguments.items() if name not in filler}

    def run(self, caller: Author) -> str:
        receipt = update_memory(Uri.parse(self.uri), Edit(**self.model_dump(exclude={"uri", "session_id"})), caller)
        headline = f"Updated {receipt.node.uri}" + ("" if receipt.changed else " (nothing was different)")
        return receipt_text(
            f"{headline}\nVersion: {receipt.node.version}",
            receipt,
            terms_added=receipt.terms_added,
            terms_removed=receipt.terms_removed,
        )


class DeleteNode(WritingTool):
    """Delete a wrong or obsolete memory. Open it first."""

    name = "lore_delete_node"
    destructive = True

    uri: str
    recursive: bool = Field(False, description="With its children")

    def run(self, caller: Author) -> str:
        receipt = delete_memory(Uri.parse(self.uri), caller, recursive=self.recursive)
        return f"Deleted {receipt.node.uri}"


class MoveNode(WritingTool):
    """Rename or move a memory and its children."""

    name = "lore_move_node"

    old_uri: str
    new_uri: str

    def run(self, caller: Author) -> str:
        old = Uri.parse(self.old_uri)
        return f"Moved {old} → {move_memory(old, Uri.parse(self.new_uri), caller).node.uri}"
