from datetime import timedelta
from uuid import uuid4

from django.db.models import F
from django.utils import timezone

from analytics.models import LoggedRecall, ProbableMiss, ShownLine
from memories.models import Node
from memories.uris import Uri
from upkeep.findings.reports import reports_on
from upkeep.findings.services import current_findings

PORT_8080 = "The shop API listens on port 8080 behind the nginx proxy."
PORT_9090 = "The shop API listens on port 9090 behind the nginx proxy."


def note(api, uri, content, disclosure="When configuring nginx", **fields):
    api.create(uri, content, disclosure=disclosure, **{"likely_prompts": ["how is it set up"]} | fields)


def add_twins(api):
    note(api, "p://old", PORT_8080)
    note(api, "p://new", PORT_9090)


def reports():
    return reports_on(current_findings())


def listed():
    return [(each.finding.kind, *(str(node.uri) for node in (each.node, each.other) if node)) for each in reports()]


def log(prompt, shown=None, *, opened=False, missed=None, runtime="codex", phase="prompt"):
    now = timezone.now()
    recall = LoggedRecall.objects.create(
        query_id=uuid4(), created_at=now, client_type=runtime, phase=phase, prompt=prompt, projects=[], duration_ms=1
    )
    node = Node.objects.at([Uri.parse(shown or missed)]).get() if shown or missed else None
    if shown:
        line = {"node_uuid": node.uuid, "uri": shown, "score": 0.7, "used_at": now if opened else None}
        ShownLine.objects.create(recall=recall, created_at=now, client_type=runtime, **line)
    if missed:
        ProbableMiss.objects.create(node_uuid=node.uuid, query_id=recall.pk, search="a search")


def log_healthy_use(api, times=30):
    note(api, "p://useful", "Invoices are numbered by year.", "When numbering invoices")
    for _ in range(times):
        log("invoice numbers", "p://useful", opened=True)


def let_days_pass(days):
    for model, column in ((Node, "updated_at"), (LoggedRecall, "created_at"), (ShownLine, "created_at")):
        model.objects.update(**{column: F(column) - timedelta(days=days)})


def act(owner, report, action, **fields):
    """Press one of a finding's buttons, and return the page that follows."""
    form = {"action": action, "seal": report.seal, **fields}
    reply = owner.post(f"/upkeep/findings/{report.finding.pk}", form, follow=True)
    assert reply.status_code == 200
    return reply.content.decode()
