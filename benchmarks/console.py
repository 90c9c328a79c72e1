"""The time of every console page, with a month's recall log."""

from collections.abc import Iterator
from urllib.parse import quote

from django.contrib.auth.models import User
from django.test import Client

from analytics.models import LoggedRecall
from benchmarks.library import ROOT, Filler
from benchmarks.server import Server
from benchmarks.timing import Timing, time_calls
from memories.models import Change, Node

ROUNDS = 10


def time_pages(server: Server, filler: Filler) -> Iterator[tuple[str, Timing]]:
    """For each part of the console, its slowest page."""
    agent, headers = server.agent(), _signed_in()

    def time_page(page: str) -> Timing:
        return time_calls(lambda _: agent.send("GET", page, None, headers), ROUNDS, warm_up=1)

    for part, pages in _pages(filler).items():
        yield f"Console: {part}", max(map(time_page, pages))


def visit_pages(server: Server, filler: Filler) -> None:
    agent, headers = server.agent(), _signed_in()
    for pages in _pages(filler).values():
        for page in pages:
            agent.send("GET", page, None, headers)


def _signed_in() -> dict[str, str]:
    browser = Client()
    user, _ = User.objects.get_or_create(username="benchmark", is_staff=True, is_superuser=True)
    browser.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return {"Cookie": browser.cookies.output(attrs=[], header="", sep=";").strip()}


def _pages(filler: Filler) -> dict[str, list[str]]:
    parent = Node.objects.get(domain=ROOT.domain, path="group_0")
    node, entry = parent.children.earliest("pk"), LoggedRecall.objects.earliest("created_at")
    run = f"/recall?prompt={quote(filler.prompts[0])}"
    return {
        "sign-in (floor)": ["/sign-in"],
        "Recall": [run, f"{run}&memory={node.uri}", f"/recall?query_id={entry.pk}"],
        "URI suggestions": ["/panels/memory-suggestions?memory=note_19"],
        "log": [
            f"/recall/log{query}"
            for query in ("", "?outcome=degraded", f"?id={entry.session_id}", f"?memory={node.uuid}")
        ],
        "analytics": [f"/panels/analytics{panel}?days=90" for panel in ("", "/memories", f"/memories/{parent.uuid}")],
        "memories": [
            *("/memories", f"/memories?uri={parent.uri}", f"/memories?uri={node.uri}", "/memories/search?q=deploy"),
            *(f"/memories/{node.uuid}/{action}" for action in ("edit", "move", "split")),
            *(f"/memories/{parent.uuid}/delete", f"/panels/history/{node.uuid}", f"/panels/index/{node.uuid}"),
        ],
        "activity": ["/activity", f"/activity/{Change.objects.earliest('pk').pk}"],
        "upkeep": ["/upkeep/findings", "/upkeep/checks", "/upkeep/dream"],
        "settings and setup": ["/settings", "/panels/index", "/panels/agent-preview", "/setup", "/agents", "/backups"],
        "admin": [f"/admin/{model}/" for model in ("memories/node", "memories/revision", "analytics/loggedrecall")],
    }
