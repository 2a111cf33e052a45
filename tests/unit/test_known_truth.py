"""The judge against a world whose truth is known: its verdict is the true one, or unknown.

Each test draws what really happened, and what a recorder could have made of it. The model assumes:

- A state changes, and a line is logged, at most once a second, and never as the window opens or
  closes. The window is from 10 to 20.
- A working sampler looks at every state at least once: what lasts less than a sampling interval
  cannot be seen, and a slow sample is no gap. A sample sees the moment at which it began.
- A watch delivers in order, however late. It is flushed as the window opens, unless it is down
  then, and asked as the window closes. A server that is frozen then stays so.
- An outage that is not replayed is reported from when the watch was last heard from.
- A journal knows which stretch it has lost, though not what was in it.
- A status is stale because its pod died before the window, and the kubelet is late to say so. The
  node's word is true, and a recovery is reported at once. A stale status proves no pass, but it
  does break `never`: that the API said so is the violation.
"""

import math
from dataclasses import dataclass

from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import OPENED, READY, UNTIL, check_of, pod, processes, seen, watch, window

from kubefault.judge.claims import denial
from kubefault.judge.history import (
    History,
    JournalLine,
    JournalLost,
    JournalRead,
    JournalSilent,
    NodeAsked,
    ShellSeen,
    WatchCurrent,
)
from kubefault.run.windows import finding_of, inquiry_of

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

IS_READY = f"{{object: web, {READY}, is: true}}"
KUBELET = {"node": "node1", "unit": "kubelet"}

moments = st.integers(5, 24).map(lambda second: second + 0.5)
stretches = st.tuples(st.integers(5, 22), st.integers(1, 12)).map(
    lambda drawn: (drawn[0] + 0.25, sum(drawn) + 0.25)
)


@dataclass(frozen=True)
class World:
    at_first: bool
    flips: list[float]

    def state(self, at):
        return self.at_first != (sum(flip <= at for flip in self.flips) % 2 == 1)

    @property
    def beginnings(self):
        """Of the states in the window."""
        return [OPENED, *(flip for flip in self.flips if OPENED < flip < UNTIL)]

    @property
    def verdicts(self):
        states = list(map(self.state, self.beginnings))
        holds = {"always": all(states), "never": not any(states), "eventually": any(states)}
        return {word: "held" if does else "violated" for word, does in holds.items()}


worlds = st.builds(World, st.booleans(), st.sets(moments, max_size=4).map(sorted))


def assert_never_wrong(truths, condition, entries, *, is_complete, disturbed=None):
    """Polling as the entries arrive must also end where judging them at once does."""
    for word, truth in truths.items():
        check, history = check_of(f"{word}: {condition}"), History()
        polled = inquiry_of(check, history, window(disturbed))
        for entry in entries:
            history.add(entry)
            early = polled.finding(min(max(entry.at, OPENED), UNTIL))
            assert not (word == "eventually" and early.verdict == "held" != truth), early
        finding = finding_of(check, history, window(disturbed))
        assert finding.verdict in ({truth} if is_complete else {truth, "unknown"}), (word, finding)
        assert polled.finding(UNTIL) == finding


def status(at, is_ready):
    return seen(at, pod(ready=(is_ready, True)))


@seeded
@given(worlds, st.sets(st.integers(5, 24)), st.lists(stretches, max_size=2))
def test_samples(world, further, outages):
    def is_down(at):
        return any(began <= at < ended for began, ended in outages)

    times = sorted({*world.beginnings, *further, *(began for began, _ in outages)})
    samples = [
        ShellSeen(at=at, node="node1", script="up", error="the node is off")
        if is_down(at)
        else ShellSeen(at=at, node="node1", script="up", exit=int(not world.state(at)))
        for at in times
    ]
    is_complete = not any(is_down(at) for at in times if OPENED <= at <= UNTIL)
    assert_never_wrong(world.verdicts, "{shell: up}", samples, is_complete=is_complete)


def deliveries(world, lag):
    """Pairs of when a change happened and when a watch that is up has it."""
    return [
        (flip, min(flip + lag, OPENED) if flip < OPENED else flip + lag) for flip in world.flips
    ]


@settings(seeded, max_examples=400)
@given(
    worlds,
    st.sampled_from([0, 0.1, 3]),
    st.sampled_from(["up", "replayed", "listed", "frozen"]),
    stretches,
)
def test_a_watch(world, lag, fate, outage):
    began, ended = (math.inf, math.inf) if fate == "up" else outage
    changes = deliveries(world, lag)
    entries = [status(0, world.at_first), watch(0, "listed")]
    entries += [status(at, world.state(flip)) for flip, at in changes if at < began]
    if fate != "up":
        is_noticed = fate == "replayed"
        entries.append(watch(began if is_noticed else entries[-1].at, "lost"))
    if fate == "replayed":
        missed = [flip for flip, at in changes if at >= began and flip < ended]
        entries += [status(ended - 0.1, world.state(flip)) for flip in missed]
    elif fate == "listed":
        entries.append(status(ended - 0.1, world.state(ended)))
    if fate in ("replayed", "listed"):
        entries.append(watch(ended, fate))
        entries += [status(at, world.state(flip)) for flip, at in changes if flip > ended]
    if fate != "frozen":
        answered = max(UNTIL + lag, 0 if fate == "up" else ended)
        entries.append(WatchCurrent(at=answered, resource="pod", as_of=UNTIL))
    entries.sort(key=lambda entry: entry.at)
    assert_never_wrong(world.verdicts, IS_READY, entries, is_complete=fate == "up" and lag < 0.5)


@seeded
@given(
    st.sets(moments, max_size=3).map(sorted),
    st.integers(1, 2),
    st.lists(stretches, max_size=2),
    st.none() | moments,
)
def test_a_journal(lines, at_least, losses, dies):
    end = dies or math.inf
    kept = [at for at in lines if at < end and not any(a < at < b for a, b in losses)]
    entries = [JournalLine(at=at, text="oops", **KUBELET) for at in kept]
    entries += [JournalLost(at=a, until=b, why="a power cut", **KUBELET) for a, b in losses]
    entries.sort(key=lambda entry: entry.at)
    if end < UNTIL:
        entries.append(JournalSilent(at=UNTIL, why="no answer", **KUBELET))
    else:
        entries.append(JournalRead(at=UNTIL, **KUBELET))
    world = World(False, [at for at in lines if at > OPENED][at_least - 1 : at_least])
    is_complete = end > UNTIL and not any(a < UNTIL and b > OPENED for a, b in losses)
    condition = f"{{journal: oops, at_least: {at_least}}}"
    assert_never_wrong(world.verdicts, condition, entries, is_complete=is_complete)


@seeded
@given(st.booleans(), st.none() | moments, st.sampled_from([0, 2, 8, 99]), st.sets(moments))
def test_a_stale_status(dies, recovers, lag, asked):
    death = 9.25
    flips = [death, *filter(lambda at: at and at > death + lag, [recovers])] * dies
    world = World(True, flips)
    entries = [status(0, True), watch(0, "listed")]
    entries += [status(flip + lag * (flip == death), world.state(flip)) for flip in flips]
    for at in [*(at + 0.1 for at in asked if at > OPENED), UNTIL]:
        said = max((e for e in entries if e.kind == "object" and e.at <= at), key=lambda e: e.at)
        running = processes("", "side", *["main"] * world.state(at))
        why = denial(said.object, [], running)
        word = {"denied": {"web-uid": why}} if why else {"confirmed": {"web-uid": at}}
        entries.append(NodeAsked(at=at, resource="pod", **word))
    entries.append(WatchCurrent(at=UNTIL, resource="pod", as_of=UNTIL))
    entries.sort(key=lambda entry: entry.at)
    is_complete = not dies or lag == 0
    truths = world.verdicts | ({"never": "violated"} if death + lag > OPENED else {})
    assert_never_wrong(truths, IS_READY, entries, is_complete=is_complete, disturbed=9.5)
