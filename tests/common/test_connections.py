import psycopg
from django.db import close_old_connections, connection

from common.db.sql import fetch


def test_a_connection_that_the_database_has_closed_is_replaced_before_the_next_request(transactional_db):
    ((before,),) = fetch("select pg_backend_pid()")
    close_old_connections()
    assert fetch("select pg_backend_pid()") == [(before,)]
    with psycopg.connect(**connection.get_connection_params()) as other:
        other.execute("select pg_terminate_backend(%s, 30000)", [before])
    close_old_connections()
    assert fetch("select pg_backend_pid()") != [(before,)]
