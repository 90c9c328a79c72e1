"""Reading and dismissing findings."""

from django.db.models import QuerySet

from upkeep.findings.models import Dismissal, Finding


def current_findings() -> QuerySet[Finding]:
    """The open findings, worst first."""
    return Finding.objects.exclude(pk__in=Dismissal.objects.values("pk"))
