"""The MCP tools that change no memory."""

import json
from dataclasses import asdict, replace

from pydantic import Field

from agents.layouts import boot_text, node_text, paragraphs, search_text
from agents.left_off import left_off_text
from agents.map.sending import send_map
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
from recall.search import MAX_CONTENT_LIMIT, MAX_RESULTS, RESULTS, search
from settings_app.services import current_settings


class Guidance(Tool):
    """The rules for using this memory."""

    name = "lore_guidance"

    def run(self, caller: Author) -> str:
        if text := guidance(current_settings()):
            return text
        raise NotFound("The server's owner has turned the guidance off. Go by the tools' descriptions.")


class Status(Tool):
    """Check the server."""

    name = "lore_status"

    def run(self, caller: Author) -> str:
        index = index_status()
        failures = [failure for failure in index.failures if caller.visibility.sees(Uri.parse(failure.uri))]
        state = {"version": VERSION, "index": asdict(replace(index, failures=failures))}
        return paragraphs("Lore online", json.dumps(state, ensure_ascii=False))


class Boot(Tool):
    """Load the standing rules and the map, unless the session began with them."""

    name = "lore_boot"

    def run(self, caller: Author) -> str:
        boot = selectors.boot_for(caller.client_type, caller.visibility)
        missing = ", ".join(str(role.uri) for role in boot.missing)
        counts = f"Loaded {len(boot.loaded)} of {boot.total} boot memories."
        map_text = send_map(caller, current_settings())
        return paragraphs(counts, missing and f"Not written yet: {missing}", boot_text(boot), map_text)


class ListDomains(Tool):
    """List the domains."""

    name = "lore_list_domains"

    def run(self, caller: Author) -> str:
        lines = [
            "- {domain} ({root_count}): open {domain}:// with lore_get_node".format(**row)
            for row in selectors.domains(caller.visibility)
        ]
        return "\n".join(lines) or "There are no memories yet. Save one with lore_create_node."


class GetNode(Tool):
    """Open a memory and list its children. For a URI from a recall block, copy its tag's session_id and query_id."""

    name = "lore_get_node"

    uri: str
    nav_only: bool = Field(False, description="Only browsing")
    query_id: str = ""
    page: int = Field(0, ge=0)

    def conversation(self) -> str:
        given = super().conversation()
        return conversation_of(self.query_id) if given in NOT_CONVERSATIONS and self.query_id else given

    def run(self, caller: Author) -> str:
        uri = Uri.parse(self.uri)
        if recap := left_off_text(uri, caller):
            return recap
        opened = open_memory(uri, caller, noted=self.page <= 1 and not self.nav_only)
        text = node_text(opened, self.page or 1)
        if self.query_id or self.session_id:
            report_opened([opened.node.uri], self.query_id, caller.session_id)
        return text


class Search(Tool):
    """Find memories by meaning and words, in any language. A score under 0.3 is seldom relevant."""

    name = "lore_search"

    query: str
    domain: str = ""
    limit: int = Field(RESULTS, ge=1, le=MAX_RESULTS)
    content_limit: int = Field(0, ge=0, le=MAX_CONTENT_LIMIT, description="How many to give in full")

    def run(self, caller: Author) -> str:
        if self.domain.strip() and self.query.strip() in ("", "*"):
            return node_text(open_memory(Uri.of(self.domain, ""), caller))
        return search_text(search(self.query, self.domain, self.limit, self.content_limit, caller))
