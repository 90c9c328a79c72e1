from dataclasses import dataclass

from django.contrib.auth.models import User
from django.test import Client

from access.acting import acting_as
from access.models import Person, Scope
from access.tokens import save_token
from tests.support.api import Api


@dataclass
class Teammate:
    person: Person
    api: Api  # their agent
    console: Client  # their signed-in session


def add_teammate(name, *, is_owner=False):
    account = User.objects.create_user(name, is_staff=True, is_superuser=is_owner)
    person = Person.objects.create(name=name, account=account, is_owner=is_owner)
    with acting_as(person.pk):
        save_token(f"{name}-laptop", Scope.ADMIN if is_owner else Scope.WRITE, f"secret-of-{name}")
    console = Client()
    console.force_login(account, "django.contrib.auth.backends.ModelBackend")
    return Teammate(person, Api(f"secret-of-{name}"), console)
