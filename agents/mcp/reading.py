"""The MCP tools that change no memory."""

import json
from dataclasses import asdict, replace

from pydantic import Field

from agents.layouts import boot_text, node_text, paragraphs, search_text
from agents.mcp.toolbox import Tool
from agents.settings import guidance
from analytics.conversations import NOT_CONVERSATIONS
from analytics.log import conversation_of
from analytics.opens import report_opened
from common.errors import NotFound
from common.version import VERSION
from memories import selectors
from memories.history import Author
from memories.index.status import index_status
from memories.opening import open_memory
from memories.uris import Uri
from recall.search import CONTENT_LIMIT, MAX_CONTENT_LIMIT, MAX_RESULTS, RESULTS, search
from settings_app.services import current_settings


class Guidance(Tool):
    """Read the rules for using this memory: when to open, what to save, and how to word it."""

    name = "lore_guidance"

    def run(self, caller: Author) -> str:
        if text := guidance(current_settings()):
            return text
        raise NotFound("The server's owner has turned the guidance off. Go by the tools' descriptions.")


class Status(Tool):
    """Check that the memory server is up and that its index is current."""

    name = "lore_status"

    def run(self, caller: Author) -> str:
        index = index_status()
        failures = [failure for failure in index.failures if caller.visibility.sees(Uri.parse(failure.uri))]
        state = {"version": VERSION, "index": asdict(replace(index, failures=failures))}
        return paragraphs("Lore online", json.dumps(state, ensure_ascii=False))


class Boot(Tool):
    """Load the standing rules and facts about the user. Call it once, unless the session began with them."""

    name = "lore_boot"

    def run(self, caller: Author) -> str:
        boot = selectors.boot_for(caller.client_type, caller.visibility)
        missing = ", ".join(str(role.uri) for role in boot.missing)
        counts = f"Loaded {len(boot.loaded)} of {boot.total} boot memories."
        return paragraphs(counts, missing and f"Not written yet: {missing}", boot_text(boot))


class ListDomains(Tool):
    """List the domains, such as `project`, as a starting point for browsing."""

    name = "lore_list_domains"

    def run(self, caller: Author) -> str:
        lines = [
            "- {domain} ({root_count}): open {domain}:// with lore_get_node".format(**row)
            for row in selectors.domains(caller.visibility)
        ]
        return "\n".join(lines) or "There are no memories yet. Save one with lore_create_node."


class GetNode(Tool):
    """Open a memory: its content and its children. When the URI comes from a <recall> block, always copy both
    session_id and query_id from that block's tag into this call.
    """

    name = "lore_get_node"

    uri: str = Field(description="Such as project://shop/deploy. `project://` lists a domain's top level.")
    nav_only: bool = Field(False, description="True if you are only browsing the tree.")
    query_id: str = Field("", description="From the <recall> tag.")

    def conversation(self) -> str:
        given = super().conversation()
        return conversation_of(self.query_id) if given in NOT_CONVERSATIONS and self.query_id else given

    def run(self, caller: Author) -> str:
        opened = open_memory(Uri.parse(self.uri), caller)
        if self.query_id or self.session_id:
            report_opened([opened.node.uri], self.query_id, caller.session_id)
        return node_text(opened)


class Search(Tool):
    """Find memories by meaning and by words, in any language. Search before you create one. Results below a score
    of about 0.3 are seldom relevant.
    """

    name = "lore_search"

    query: str = Field(description="A question or a few specific words. With a domain, * lists its top level.")
    domain: str = Field("", description="Search only this domain.")
    limit: int = Field(RESULTS, ge=1, le=MAX_RESULTS)
    content_limit: int = Field(
        CONTENT_LIMIT, ge=0, le=MAX_CONTENT_LIMIT, description="How many come with full content."
    )

    def run(self, caller: Author) -> str:
        if self.domain.strip() and self.query.strip() in ("", "*"):
            return node_text(open_memory(Uri.of(self.domain, ""), caller))
        return search_text(search(self.query, self.domain, self.limit, self.content_limit, caller))
