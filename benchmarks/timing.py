import time
from collections.abc import Callable
from statistics import quantiles
from typing import NamedTuple

Call = Callable[[int], object]  # given the number of its round

WARM_UP = 10


class Timing(NamedTuple):
    p50_ms: float
    p95_ms: float

    def __str__(self) -> str:
        return " / ".join(f"{ms:.1f}" if ms < 100 else f"{ms:,.0f}" for ms in self)

    @classmethod
    def of(cls, took_ms: list[float]) -> "Timing":
        cuts = quantiles(took_ms, n=100, method="inclusive")
        return cls(cuts[49], cuts[94])


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def time_calls(call: Call, rounds: int, warm_up: int = WARM_UP) -> Timing:
    return Timing.of([seconds(call, number) * 1000 for number in range(warm_up + rounds)][warm_up:])
