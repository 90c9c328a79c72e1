import pytest

from common.db.sql import execute, fetch
from loreproject.cli import checkup
from memories.index import extension
from memories.index.extension import Pgvector, pgvector, update_pgvector
from tests.support.worker import catch_up

GRAPHS = "select oid::bigint from pg_class where relname ~ '^view_vector_space_'"


@pytest.mark.parametrize(("running", "count"), [("0.8.1", 3), ("0.8.3", 1), ("0.8.4", 0), ("0.8.10", 0), ("1.0", 0)])
def test_the_faults_are_those_of_the_library_that_runs(running, count):
    assert len(Pgvector("0.8.0", running).faults) == count


def test_an_update_past_the_fix_of_corruption_rebuilds_the_graphs_while_recall_goes_on(
    api, endpoint, graphs, monkeypatch
):
    api.create("notes://a", "Zephyrpay refunds are approved by finance.")
    catch_up()
    suspect, running = set(fetch(GRAPHS)), pgvector().running
    assert update_pgvector() is None
    execute("update pg_extension set extversion = '0.8.0' where extname = 'vector'")
    monkeypatch.setattr(extension, "SOUND_GRAPHS_SINCE", running)
    assert (update_pgvector(), pgvector()) == (("0.8.0", running), (running, running))
    assert len(suspect & set(fetch(GRAPHS))) == 1
    assert api.shown("who approves zephyrpay refunds?") == ["notes://a"]
    catch_up()
    assert (len(fetch(GRAPHS)), suspect & set(fetch(GRAPHS))) == (2, set())


def test_the_doctor_names_the_faults_and_the_fix_for_a_postgresql_of_ones_own(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgresql:///own")
    monkeypatch.setattr(checkup, "pgvector", lambda: Pgvector("0.8.2", "0.8.2"))
    (finding,) = checkup.check_pgvector()
    assert all(words in finding.text for words in ("0.8.2 has", "corrupt", "Install 0.8.4", "REINDEX"))
    monkeypatch.setattr(checkup, "pgvector", lambda: Pgvector("0.8.4", "0.8.4"))
    assert not list(checkup.check_pgvector())
