"""Running the SDK's coroutines and Django's queries in turns, on the request's own thread.

Django refuses a query while an event loop runs. asgiref's answer starts a second thread for each request.
"""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


class PausingLoop:
    def __init__(self) -> None:
        self._calls: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []

    def run(self, main: Coroutine[Any, Any, None]) -> None:
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            loop = runner.get_loop()
            task = loop.create_task(main)
            task.add_done_callback(lambda _: loop.stop())
            while not task.done():
                loop.run_forever()
                while self._calls:
                    call, outcome = self._calls.pop()
                    if not outcome.cancelled():
                        outcome.set_result(call())
            task.result()

    async def outside(self, call: Callable[[], T]) -> T:
        """The loop stops, and goes on when the call has returned."""
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[T] = loop.create_future()
        self._calls.append((call, outcome))
        loop.stop()
        return await outcome
