from queue import SimpleQueue

from common.timetable import Timetable

NEVER_S = 3600


def test_the_soonest_wish_holds_and_a_burst_makes_one_call():
    table, calls = Timetable(), SimpleQueue()

    def call():
        calls.put("made")

    for seconds in (NEVER_S, NEVER_S, 0):
        table.within(seconds, call)
    assert (calls.get(timeout=20), table.take_all(), calls.empty()) == ("made", [], True)


def test_each_use_puts_off_a_call_that_waits_for_quiet():
    table = Timetable()
    table.after_quiet(NEVER_S, print)
    table.within(NEVER_S, repr)
    table.after_quiet(NEVER_S, print)
    table.within(NEVER_S, repr)
    assert table.take_all() == [repr, print]


def test_a_dropped_call_is_not_made_and_the_next_is():
    table, calls = Timetable(), SimpleQueue()

    def dropped():
        calls.put("dropped")

    table.within(NEVER_S, dropped)
    table.drop(dropped)
    table.within(0, lambda: calls.put("made"))
    assert (calls.get(timeout=20), table.take_all()) == ("made", [])


def test_a_call_that_fails_does_not_stop_the_next():
    table, calls = Timetable(), SimpleQueue()
    table.within(0, lambda: 1 / 0)
    table.within(0, lambda: calls.put("made"))
    assert calls.get(timeout=20) == "made"
