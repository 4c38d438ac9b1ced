"""The storm's numbers, and what is worked out from one run of it."""

import random
from dataclasses import dataclass, field

WORKERS = 4
SERVICE_S = 0.125
QUEUE = 128
CAPACITY = round(WORKERS / SERVICE_S)
JOBS_PER_S = 20  # in a storm, starting their processes takes about one core
TIMEOUT_S = 1
OUTAGE_S = (10, 20)
LENGTH_S = 50
PEAK_WINDOW_S = 5
HEALTHY_SHARE = 0.9


def arrivals_s() -> list[float]:
    """A Poisson process: the same in every run, and blind to how the server is doing."""
    generator, times = random.Random(1), [0.0]
    while (following := times[-1] + generator.expovariate(JOBS_PER_S)) < LENGTH_S:
        times.append(following)
    return times


def per_second(times_s: list[float]) -> list[int]:
    return [sum(int(time) == second for time in times_s) for second in range(LENGTH_S)]


@dataclass
class Run:
    requests_s: list[float] = field(default_factory=list)  # as they reached the server
    successes_s: dict[int, float] = field(default_factory=dict)  # by job number
    worst_delay_s: float = 0  # in starting a job: the machine's fault, not the server's

    def offered(self) -> list[int]:
        return per_second(self.requests_s)

    def useful(self) -> list[int]:
        return per_second(list(self.successes_s.values()))

    def peak_amplification(self) -> float:
        requests = self.offered()
        most = max(sum(requests[second : second + PEAK_WINDOW_S]) for second in range(LENGTH_S))
        return most / (PEAK_WINDOW_S * JOBS_PER_S)

    def healthy_seconds(self) -> list[bool]:
        """Whether the jobs begun in each second succeeded promptly. The last had no time to."""
        begun = arrivals_s()
        prompt = [begun[n] for n, end in self.successes_s.items() if end - begun[n] <= TIMEOUT_S]
        pairs = zip(per_second(prompt), per_second(begun))
        return [good >= HEALTHY_SHARE * jobs for good, jobs in pairs][:-TIMEOUT_S]

    def recovery_s(self) -> int | None:
        healthy = self.healthy_seconds()[OUTAGE_S[1] :]
        return next((second for second in range(len(healthy)) if all(healthy[second:])), None)
