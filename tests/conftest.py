import hypothesis
import psycopg
import pytest
from django.conf import settings
from django.db import connection, transaction
from django.test import Client

from access.acting import FIRST_PERSON, acting_as
from access.models import Person, Scope
from access.tokens import save_token
from common.db.sql import execute, fetch
from loreproject.stack.folders import prepare_home
from loreproject.stack.stores import start_stores
from loreproject.stack.supervisor import Supervisor
from memories.index.indexer import open_space
from memories.index.models import Space
from memories.index.spaces import follow_settings, serving_space
from tests.support.api import Api
from tests.support.endpoint import FakeEndpoint
from tests.support.worker import catch_up

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a server stay in one process: those of a file, and all that use the browser."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("browser" if "browser" in item.fixturenames else item.module.__name__))


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Real PostgreSQL and Redis, started as `lore up` starts them."""
    prepare_home(settings.HOME)
    with Supervisor(settings.HOME, print) as supervisor:
        start_stores(settings.HOME, supervisor, print)
        with psycopg.connect(settings.HOME.database_url, autocommit=True) as database:
            database.execute("alter system set fsync = off")
            database.execute("select pg_reload_conf()")
        yield


@pytest.fixture
def transactional_db(django_db_setup, django_db_blocker):
    """In the place of pytest-django's, whose TRUNCATE and new permissions take longer than most tests do."""
    with django_db_blocker.unblock(), acting_as(FIRST_PERSON):
        Person.objects.get_or_create(
            pk=FIRST_PERSON, defaults={"name": "(server)", "is_owner": True, "shares_with_llm": True}
        )
        yield
        connection.close()  # with whatever the test has set on it
        tables = set(connection.introspection.django_table_names()) - {"auth_permission", "django_content_type"}
        with transaction.atomic():  # foreign keys are checked at the commit
            for table in sorted(tables):
                execute(f"delete from {table}")
        # By name, since a test may have deleted the row of their space.
        for (graph,) in fetch("select relname::text from pg_class where starts_with(relname, 'view_vector_space_')"):
            execute(f"drop index if exists {graph}")


@pytest.fixture
def api(transactional_db):
    """A client with an admin token. Until a test asks for `model` or `endpoint`, recall has only keywords."""
    save_token("test", Scope.ADMIN, "secret")
    return Api("secret")


@pytest.fixture(scope="session")
def calibrations():
    return {}


@pytest.fixture
def model(api, calibrations):
    """The real default model, serving. It is calibrated once for all tests."""
    follow_settings()
    if calibrations:
        Space.objects.update(**calibrations)
    else:
        open_space(serving_space())
        calibrations.update(Space.objects.values("dimension", "background").get())


@pytest.fixture
def graphs(monkeypatch):
    """A space gets its graphs with its first vector, as if it were large."""
    monkeypatch.setattr("memories.index.graphs.ALWAYS_SCANNED", 0)


@pytest.fixture
def new_endpoint():
    started = []

    def start(**behaviour):
        started.append(FakeEndpoint(**behaviour))
        return started[-1]

    yield start
    for endpoint in started:
        endpoint.close()


@pytest.fixture
def endpoint(api, new_endpoint):
    """A fake embedding endpoint, serving."""
    endpoint = new_endpoint()
    api.configure(endpoint.settings)
    catch_up()
    endpoint.requests.clear()
    return endpoint


@pytest.fixture
def owner(api, django_user_model):
    """A signed-in browser session, without the browser."""
    client = Client()
    client.force_login(django_user_model.objects.create_superuser("owner"), "django.contrib.auth.backends.ModelBackend")
    return client
