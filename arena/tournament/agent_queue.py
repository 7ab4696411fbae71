"""The rotations of agents: trusted bots that wait for a service, which has a rate limit and may fail."""

import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from arena.store.records import BotRecord, Fixture, match_id
from arena.text import count
from arena.workers.batches import BatchResult

TRIES = 3
"""How often one run begins a match in which a service fails."""
PAUSES = (5.0, 15.0, 45.0)
"""In seconds: an agent's rests after failures in a row. One more failure, and it sits out the rest of the run."""
_MOST_WAITING = 5000

log = logging.getLogger(__name__)


class Job(NamedTuple):
    """One match, or a whole rotation if `leg` is None."""

    fixture: Fixture
    leg: int | None = None
    absent: frozenset[int] = frozenset()


class _Agent:
    """A trusted bot, with how many more matches it may begin and how its service has been doing."""

    def __init__(self, name: str, at_once: int) -> None:
        self.name = name
        self.room = at_once
        self.failures_in_a_row = 0
        self.rests_until = 0.0
        self.reason = ""

    @property
    def has_given_up(self) -> bool:
        return self.failures_in_a_row > len(PAUSES)


class AgentQueue:
    """Holds the matches of agents until those are free and their services have had a rest.

    It decides only when a match is played. Its deals and its place in the schedule stay, so no result changes.
    `at_once` gives, for each trusted bot, how many matches it may be playing.
    """

    def __init__(
        self, bots: Mapping[int, BotRecord], at_once: Mapping[int, int], is_playable: Callable[[Fixture], bool]
    ) -> None:
        self._is_playable = is_playable
        self._agents = {bot: _Agent(bots[bot].name, most) for bot, most in at_once.items()}
        self._waiting: dict[frozenset[int], deque[Job]] = {}
        """By their agents."""
        self._began: dict[tuple[int, int | None], float] = {}
        """When each job that is being played was handed out, by its rotation's id and its leg."""
        self._failures: Counter[tuple[int, int | None]] = Counter()
        self._left_unplayed: list[tuple[Fixture, _Agent]] = []

    def __len__(self) -> int:
        return sum(map(len, self._waiting.values()))

    @property
    def is_full(self) -> bool:
        return len(self) >= _MOST_WAITING

    def is_for(self, fixture: Fixture) -> bool:
        return not self._agents.keys().isdisjoint(fixture.lineup)

    def add(self, job: Job) -> None:
        """Let a job wait, or leave it unplayed if one of its agents has given up."""
        agents = frozenset(self._agents.keys() & job.fixture.lineup)
        if gone := [self._agents[bot] for bot in agents if self._agents[bot].has_given_up]:
            self._left_unplayed.append((job.fixture, gone[0]))
        else:
            self._waiting.setdefault(agents, deque()).append(job)

    def next_job(self, legs: Sequence[int | None], absent: frozenset[int]) -> Job | None:
        """Hand out the earliest job whose agents all have room and are not resting. A rotation is split into `legs`."""
        now = time.monotonic()
        free = {bot for bot, agent in self._agents.items() if agent.room and agent.rests_until <= now}
        for jobs in self._waiting.values():
            while jobs and not self._is_playable(jobs[0].fixture):
                jobs.popleft()
        queues = [jobs for agents, jobs in self._waiting.items() if jobs and agents <= free]
        if not queues:
            return None
        jobs = min(queues, key=lambda jobs: jobs[0].fixture.id)
        if jobs[0].leg is None:
            fixture = jobs.popleft().fixture
            jobs.extendleft(Job(fixture, leg, absent) for leg in reversed(legs))
        job = jobs.popleft()
        self._began[job.fixture.id, job.leg] = now
        for agent in self._agents_in(job.fixture):
            agent.room -= 1
        return job

    def take_back(self, result: BatchResult) -> None:
        """Free the agents of a job that has come back. If it was not played, it waits again."""
        job = Job(result.first_fixture, result.leg.number if result.leg else None, result.absent)
        began = self._began.pop((job.fixture.id, job.leg))
        for agent in self._agents_in(job.fixture):
            agent.room += 1
            if not result.unplayed and not agent.has_given_up:
                agent.failures_in_a_row = 0
        if result.failed_agent is not None:
            self._put_off(job, self._agents[result.failed_agent], began, result.failure or "")
        elif result.unplayed:
            self.add(job)

    def _put_off(self, job: Job, agent: _Agent, began: float, reason: str) -> None:
        """After a service has failed in a job, queue that again if it has tries left, and let the agent rest."""
        agent.reason = reason
        self._failures[job.fixture.id, job.leg] += 1
        is_left = self._failures[job.fixture.id, job.leg] == TRIES
        if is_left:
            self._left_unplayed.append((job.fixture, agent))
        else:
            self.add(job)
        # Matches that were being played together fail together, and count as one failure of the service.
        if began < agent.rests_until or agent.has_given_up:
            return
        agent.failures_in_a_row += 1
        if agent.has_given_up:
            log.warning("%s's service keeps failing (%s), so it sits out the rest of this run", agent.name, reason)
            waiting, self._waiting = self._waiting, {}
            for each in chain.from_iterable(waiting.values()):
                self.add(each)
            return
        pause = PAUSES[agent.failures_in_a_row - 1]
        agent.rests_until = time.monotonic() + pause
        match = match_id(job.fixture.id, job.leg or 0)
        fate = "is left unplayed" if is_left else "will be played again"
        log.warning(
            "%s rests for %g s, as its service failed (%s). Match %s %s", agent.name, pause, reason, match, fate
        )

    def _agents_in(self, fixture: Fixture) -> list[_Agent]:
        return [self._agents[bot] for bot in self._agents.keys() & fixture.lineup]

    def shortfall(self, sides: int) -> str | None:
        """What was left unplayed and why, for the end of the run."""
        left = {fixture.id: agent for fixture, agent in self._left_unplayed if self._is_playable(fixture)}
        if not left:
            return None
        matches, agents = sides * len(left), dict.fromkeys(left.values())
        whose = " and ".join(f"{agent.name} ({agent.reason})" for agent in agents)
        return f"the service of {whose} kept failing, which left {count(matches, 'match', 'matches')} unplayed"
