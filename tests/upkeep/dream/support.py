"""Two small faulty libraries, what a good model answers about them, and a mock that answers what it is told to."""

import json

PORT, TWIN, OPS = "notes://api_port", "notes://shop_port", "notes://ops"
LEAVE = {"action": "leave", "reason": "They differ."}
MERGE = {
    "action": "merge",
    "reason": "Both give the port of the shop API.",
    "matters_when": "When calling the shop API",
    "content": "The shop API listens on port 8080 behind nginx. Its health route is /healthz.",
}
KESTRELS = "Kestrels nest in the north tower until June."
INVOICES = "Invoices are mailed by `billing send` on day 28."
SPLIT = {
    "action": "split",
    "reason": "It has two subjects.",
    "matters_when": "When looking for the estate notes",
    "content": "Estate notes.",
    "children": [
        {"title": "Kestrels", "matters_when": "When kestrels nest", "content": KESTRELS},
        {"title": "invoices", "matters_when": "When mailing invoices", "content": INVOICES},
    ],
}
REWRITE = {"action": "rewrite", "reason": "It had none.", "matters_when": "When running the estate", "terms": ["庄园"]}


def add_twins(api):
    api.create(PORT, "The shop API listens on port 8080 behind nginx.", glossary=["nginx"])
    api.create(TWIN, "The shop API listens on port 8080. Its health route is /healthz.", glossary=["healthz"])


def add_broad(api):
    api.create(OPS, f"{KESTRELS}\n\n{INVOICES}", glossary=["kestrels", "estate"])


def saying(answer):
    """For a FakeEndpoint's `fault`. `answer` is a text, its JSON, or a function from the notes sent to either."""

    def reply(request):
        said = answer(notes_in(request)) if callable(answer) else answer
        return 200, {"choices": [{"message": {"content": said if isinstance(said, str) else json.dumps(said)}}]}

    return reply


def notes_in(request):
    return json.loads(request.body["messages"][1]["content"]).get("notes", [])
