"""Personal memories go to the view LLM only while their person agrees.

Whatever calls it asks here before each call, so nothing has to be told of a withdrawal.
"""

from django.db.models import Q

from access.acting import acting_person
from access.models import Person
from access.people import is_team
from memories.models import Node
from providers.endpoints import place_of
from providers.llm.settings import BASE_URL
from settings_app.declarations import Values

MAY_BE_SENT = Q(person=None) | Q(person__in=Person.objects.filter(shares_with_llm=True).values("pk"))


def may_be_sent(node: Node) -> bool:
    """As it is now: it may have been moved or deleted since it was read."""
    return Node.everyones.filter(MAY_BE_SENT, pk=node.pk).exists()


def ask_again(before: Values, after: Values) -> None:
    """People agreed to the endpoint that they knew. Only the one who chose the next has agreed to that."""
    old, new = before[BASE_URL].strip(), after[BASE_URL].strip()
    if new and not (old and place_of(old) == place_of(new)) and is_team():
        Person.objects.exclude(pk=acting_person()).update(shares_with_llm=False)
