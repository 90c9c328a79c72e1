from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection, connections

from common.db.spare_connections import SpareConnections
from common.db.sql import fetch


def test_threads_that_take_turns_share_a_connection_and_a_burst_leaves_one(transactional_db):
    spare = SpareConnections()

    def job(meet):
        spare.borrow()
        ((backend,),) = fetch("select pg_backend_pid()")
        used = connections[connection.alias]
        meet.wait()
        spare.give_back()
        return backend, used

    def on_new_threads(count):
        with ThreadPoolExecutor(count) as pool:
            return dict(pool.map(job, [Barrier(count)] * count))

    assert on_new_threads(1).keys() == on_new_threads(1).keys()
    burst = on_new_threads(3)
    assert len(burst) == 3
    spare.close_all_but_one()
    (kept,) = (backend for backend, used in burst.items() if used.connection)
    assert on_new_threads(1).keys() == {kept}
    burst[kept].close()
