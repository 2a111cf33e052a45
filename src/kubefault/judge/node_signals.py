"""Conditions that are sampled on the nodes, read from a history: processes, scripts, leftovers."""

from abc import abstractmethod
from dataclasses import dataclass
from itertools import groupby, pairwise

from kubefault.judge.answers import answer_of
from kubefault.judge.conditions import Copies, Leftovers, SameContainers, ShellCondition
from kubefault.judge.containers import changes_in_words, copies_in, leaders
from kubefault.judge.following import Follower, Named, Question
from kubefault.judge.history import CensusTaken, Leftover, Process, ProcessesSeen, ShellSeen
from kubefault.judge.leftovers import Settling, describe, short_name
from kubefault.judge.manners import Manner, State
from kubefault.judge.readings import Account, Doubt, Reading, Signal, gap, reading, sampled
from kubefault.judge.selection import Selection, uid_on_node
from kubefault.judge.values import quantity


class SampleFollower(Follower):
    def __init__(self, question: Question) -> None:
        self._question = question
        self._readings: list[Reading] = []

    def signal(self, until: float) -> Signal:
        self._catch_up()
        return sampled(self._readings, self._question.start, until)

    def longest_gap(self, until: float) -> float:
        start = self._question.start
        seen = [r.at for r in self._readings if r.doubt < Doubt.GAP and start <= r.at <= until]
        return max(later - earlier for earlier, later in pairwise([start, *seen, until]))

    @abstractmethod
    def _catch_up(self) -> None: ...


class ShellFollower(SampleFollower):
    def __init__(self, condition: ShellCondition, question: Question) -> None:
        super().__init__(question)
        self._condition = condition
        self._news = question.history.follow("shell", condition.node, condition.shell)

    def _catch_up(self) -> None:
        for seen in self._news():
            assert isinstance(seen, ShellSeen)
            if seen.error:
                self._readings.append(gap(seen.at, seen.error))
            else:
                answer = answer_of(self._condition, seen, is_denied=self._question.is_denied)
                manner = Manner("shell", "exited", about=seen.script, value=str(seen.exit))
                self._readings.append(reading(seen.at, *answer, (manner,)))


@dataclass(frozen=True)
class _Round:
    """The nodes are sampled together, and their samples share a time."""

    at: float
    samples: list[ProcessesSeen]

    @property
    def error(self) -> str:
        return "; ".join(dict.fromkeys(seen.error for seen in self.samples if seen.error))

    def of(self, uids: set[str]) -> list[Process]:
        return [p for seen in self.samples for p in seen.processes if p.pod_uid in uids]


class ProcessFollower(SampleFollower):
    def __init__(self, pods: Selection, question: Question) -> None:
        super().__init__(question)
        self._pods, self._named = pods, Named(pods, question.history)
        self._news = question.history.follow("processes")
        self._baseline: _Round | None = None
        self._rounds: list[_Round] = []
        self._uids: set[str] = set()
        self._latest: tuple[list[Process], Account] | None = None

    @abstractmethod
    def _account(self, processes: list[Process]) -> Account: ...

    def _catch_up(self) -> None:
        samples = [seen for seen in self._news() if isinstance(seen, ProcessesSeen)]
        for at, together in groupby(samples, key=lambda seen: seen.at):
            taken = _Round(at, list(together))
            if at <= self._question.window.baseline and not taken.error:
                self._baseline = taken
            if at >= self._question.start:
                self._rounds.append(taken)
        if new := set(map(uid_on_node, self._named.objects())) - self._uids:
            self._uids |= new
            self._forget_rounds_with(new)
        self._readings += map(self._read, self._rounds[len(self._readings) :])

    def _forget_rounds_with(self, new: set[str]) -> None:
        """A node can run a pod before the watch has told of it."""
        self._latest = None
        for index, taken in enumerate(self._rounds[: len(self._readings)]):
            if taken.of(new):
                del self._readings[index:]
                return

    def _read(self, taken: _Round) -> Reading:
        if taken.error:
            return gap(taken.at, taken.error)
        processes = taken.of(self._uids)
        if self._latest is None or self._latest[0] != processes:
            self._latest = processes, self._account(processes)
        return reading(taken.at, *self._latest[1])


class CopiesFollower(ProcessFollower):
    def __init__(self, condition: Copies, question: Question) -> None:
        super().__init__(condition.copies, question)
        self._condition = condition

    def _account(self, processes: list[Process]) -> Account:
        copies = copies_in(processes)
        noun = "copy" if len(copies) == 1 else "copies"
        evidence = f"{len(copies)} {noun} of {self._pods} on the node ({_pids(copies)})"
        truth, evidence = self._condition.compare(len(copies), evidence)
        return truth, evidence, (Manner("copies", self._state_of(len(copies), truth), "pod"),)

    def _state_of(self, copies: int, truth: bool | None) -> State:
        condition = self._condition
        if truth:
            # That breaks only a check which denies it: `never` at least 2, or at most 0.
            is_over = condition.at_least is not None
            is_under = condition.at_most is not None or not copies
        else:
            limits = condition.at_most, quantity(str(condition.is_))
            is_over = any(most is not None and copies > most for most in limits)
            is_under = not is_over
        return "matching" if is_over == is_under else "too many" if is_over else "too few"


class SameContainersFollower(ProcessFollower):
    def __init__(self, condition: SameContainers, question: Question) -> None:
        super().__init__(condition.same_containers, question)

    def signal(self, until: float) -> Signal:
        signal = super().signal(until)
        if self._before():
            return signal
        why = f"{self._pods} had no processes to compare with"
        return [reading(self._question.start, None, why)]

    def _before(self) -> list[Process]:
        return leaders(self._baseline.of(self._uids)) if self._baseline else []

    def _account(self, processes: list[Process]) -> Account:
        before, now = self._before(), leaders(processes)
        old, new = ({(p.pid, p.started) for p in each} for each in (before, now))
        if new == old:
            evidence = f"{self._pods} kept its processes ({_pids(now)})"
            return True, evidence, (Manner("same_containers", "kept", "pod"),)
        state: State = "gone" if new < old else "added" if new > old else "replaced"
        lost = [p for p in before if (p.pid, p.started) not in new]
        gained = [p for p in now if (p.pid, p.started) not in old]
        changes = f"{self._owner_of(lost + gained)} {changes_in_words(lost, gained)}"
        evidence = f"{changes} (had {_pids(before)}, then {_pids(now)})"
        return False, evidence, (Manner("same_containers", state, "pod"),)

    def _owner_of(self, processes: list[Process]) -> str:
        uids = {process.pod_uid for process in processes}
        names = {p["metadata"]["name"] for p in self._named.objects() if uid_on_node(p) in uids}
        return f"pod/{names.pop()}" if len(names) == 1 else str(self._pods)


class LeftoversFollower(SampleFollower):
    def __init__(self, condition: Leftovers, question: Question) -> None:
        super().__init__(question)
        self._kind = condition.kind
        self._named = condition.pod and Named(condition.pod, question.history)
        self._news = question.history.follow("census")
        self._settling = Settling()

    def _catch_up(self) -> None:
        for census in self._news():
            assert isinstance(census, CensusTaken)
            self._readings.append(self._read(census, self._settling.lasting(census)))

    def _read(self, census: CensusTaken, lasting: list[Leftover]) -> Reading:
        if census.error:
            return gap(census.at, census.error)
        found, lasting = self._wanted(census.found), self._wanted(lasting)
        if found and not lasting:
            return Reading(census.at, None, describe(found), Doubt.PENDING)
        if self._named and {leftover.pod for leftover in lasting} == {None}:
            return reading(census.at, None, f"of an unknown pod, {describe(lasting)}")
        kinds = {leftover.kind for leftover in lasting}
        manners = tuple(Manner("leftovers", "left behind", kind) for kind in kinds)
        return reading(
            census.at, not lasting, describe(lasting), manners or (Manner("leftovers", "clean"),)
        )

    def _wanted(self, found: list[Leftover]) -> list[Leftover]:
        pods = self._named and {None, *map(short_name, self._named.objects())}
        return [f for f in found if self._kind in (None, f.kind) and (not pods or f.pod in pods)]


def _pids(processes: list[Process]) -> str:
    pids = ", ".join(str(process.pid) for process in processes)
    return f"pid{'s' * (len(processes) > 1)} {pids}" if processes else "no process"
