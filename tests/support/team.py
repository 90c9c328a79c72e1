"""`lore web` and `lore worker`, each in a home of its own, on a new database of the tests' PostgreSQL."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import psycopg
from django.conf import settings

from tests.support.stack import Stack


class Member(Stack):
    def launch(self, role):
        with (self.home.root / "output").open("w") as output:
            command = [sys.executable, "-m", "loreproject", role]
            self.process = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, stderr=output)
        return self


@contextmanager
def new_team():
    with psycopg.connect(settings.HOME.database_url, autocommit=True) as server, ExitStack() as members:
        server.execute("create database team")
        members.callback(server.execute, "drop database team with (force)")
        stores = {
            "DATABASE_URL": settings.HOME.database_url.replace("/postgres?", "/team?"),
            "REDIS_URL": f"{settings.HOME.redis_url}?db=1",
        }

        def join(role, **environment):
            return members.enter_context(Member(**stores, **environment)).launch(role)

        def query(sql):
            with psycopg.connect(stores["DATABASE_URL"]) as database:
                return database.execute(sql).fetchall()

        yield SimpleNamespace(join=join, query=query)
