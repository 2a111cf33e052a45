"""Making a scenario smaller while one check fails in the same way. No VM, no clock."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from pydantic import BaseModel, ValidationError

from kubefault.errors import KubefaultError
from kubefault.judge.conditions import ObjectIs
from kubefault.judge.selection import Selection
from kubefault.progress import log
from kubefault.scenario.model import Scenario
from kubefault.search.draft import Data, Draft, rounds_of
from kubefault.search.flakiness import tries_for
from kubefault.search.symptoms import Symptoms, Trials

Run = Callable[[Draft], Symptoms]
Edit = tuple[str, Callable[[Draft], Draft]]

_WHERE_IT_RUNS = {"provider", "os", "distro", "kubernetes"}
_NOT_PARAMETERS = {"fault", "name", "wait", "within", "setup", "control", "round", "undo_after"}
# Not `within`: less time to come true is an easier way to fail, and not the same one.
_DURATIONS = ("for", "delay", "period")


class NothingToShrink(KubefaultError):
    """The scenario does not fail."""


def first_violation(run: Run, draft: Draft, tries: int) -> tuple[Symptoms, bool]:
    """And whether it took more than one trial."""
    verdicts = []
    for _ in range(tries):
        if (seen := run(draft)).verdict == "violated":
            return seen, "held" in verdicts
        verdicts.append(seen.verdict)
    raise NothingToShrink(f"there is no violation to keep: the trials were {', '.join(verdicts)}")


class Shrinker:
    """A trial takes minutes, so the likeliest edits come first, and no draft is tried twice."""

    def __init__(
        self,
        trials: Trials,
        draft: Draft,
        seen: Symptoms,
        check: str,
        *,
        is_flaky: bool,
        tries: int = 0,
    ) -> None:
        known_bug = seen.known_bug | ({"sometimes": True} if is_flaky else {})
        # Read and written again, so that every value has one spelling.
        draft = Draft.of(Scenario.model_validate(draft.data))
        self.best = replace(draft, reproduces=[known_bug])
        self.is_finished = False
        self._trials, self._tries = trials, tries or tries_for(is_flaky=is_flaky)
        self._check, self._manners = check, seen.manners[check]
        self._has_faults, self._own_pods = bool(draft.faults), _pods_made_by(draft)
        self._never_undone = _never_undone(draft.up_to([check]))
        self._baited = {wait for wait, bait in _baits(draft).items() if bait}

    def improvements(self, has_time: Callable[[], bool]) -> Iterator[Draft]:
        """Each has been seen to fail. The last has been confirmed, even after the time is up."""
        whole = self.best
        yield from self._search(self._trials.screen, has_time)
        if self.best == whole:
            return
        log.info("confirming the smallest")
        if not any(self._fails_alike(self._trials.confirm(self.best)) for _ in range(self._tries)):
            log.info("it does not hold up; starting again, and confirming each")
            self.best = whole
            yield whole
            yield from self._search(self._trials.confirm, has_time)

    def _search(self, run: Run, has_time: Callable[[], bool]) -> Iterator[Draft]:
        self.is_finished, tried = False, {self.best.text}
        for description, edit in self._edits():
            draft = edit(self.best)
            if draft.text in tried or not self._is_sound(draft):
                continue
            tried.add(draft.text)
            for _ in range(self._tries):
                if not has_time():
                    return
                log.info("trying it %s", description)
                if self._fails_alike(run(draft)):
                    self.best = draft
                    yield draft
                    break
        self.is_finished = True

    def _edits(self) -> Iterator[Edit]:
        yield "without what looks unrelated", partial(_without_bystanders, self._check)
        yield "up to its check", partial(Draft.up_to, checks=[self._check])
        steps = self.best.steps.items()
        others = [number for number, step in steps if step.get("check", self._check) != self._check]
        yield "without the other checks", partial(Draft.without, numbers=others)
        yield from _fewer_rounds(self.best)
        yield from _narrowings(self.best, self._check)
        # Most steps of a short scenario matter, so only a long one is worth cutting in runs.
        size = len(self.best.steps) // 8
        while size > 1:
            yield from _removals(self.best, size)
            size //= 2
        before = None
        while before != self.best:
            before = self.best
            yield from _removals(self.best, 1)
        yield from _lowerings(self.best)

    def _is_sound(self, draft: Draft) -> bool:
        """With no fault there is no control, and any broken scenario would pass for the bug."""
        if self._check not in draft.checks or (self._has_faults and not draft.faults):
            return False
        # It would wait out its time for a trap that nothing leads to.
        if any(wait in self._baited and not bait for wait, bait in _baits(draft).items()):
            return False
        try:
            named = set(_pods_named_in(Scenario.model_validate(draft.data)))
        except ValidationError:
            return False
        # A node that does not recover is a bug. One that is still broken on purpose is not.
        keeps_its_undos = _never_undone(draft.up_to([self._check])) <= self._never_undone
        return keeps_its_undos and named & self._own_pods <= _pods_made_by(draft)

    def _fails_alike(self, seen: Symptoms) -> bool:
        """There may be fewer kinds of leftover, or of failing pod, but no new one."""
        return seen.is_reproduced and seen.manners[self._check] <= self._manners


def _without_bystanders(check: str, draft: Draft) -> Draft:
    """A guess: no command matters, and no pod that nothing names, unless it awaits a recovery."""
    draft = draft.up_to([check])
    named = set(_pods_named_in(Scenario.model_validate(draft.data)))
    last_fault = max((n for n, step in draft.steps.items() if "fault" in step), default=-1)
    baits = {number for bait in _baits(draft).values() for number in bait}
    named |= {word for number in baits for word in draft.steps[number].get("kubectl", [])}

    def looks_unrelated(number: int, step: Data) -> bool:
        if "fault" in step or number in baits:
            return False
        if "pod" in step:
            return number < last_fault and named.isdisjoint(_pods_of(step))
        return bool(step.keys() & {"shell", "kubectl", "file"})

    return draft.without([n for n, step in draft.steps.items() if looks_unrelated(n, step)])


def _fewer_rounds(draft: Draft) -> Iterator[Edit]:
    """Early, because it makes each later trial shorter."""
    for group, count in draft.rounds.items():
        for fewer in _counts_below(count):
            yield f"with `repeat: {fewer}`", partial(_repeated_at_most, group, fewer)


def _counts_below(count: int) -> list[int]:
    """1, 2, 4 and so on: the first that still fails is the one that stays."""
    return [2**power for power in range((count - 1).bit_length())]


def _repeated_at_most(group: int, count: int, draft: Draft) -> Draft:
    return draft.with_rounds(group, min(count, draft.rounds.get(group, 0)))


def _narrowings(draft: Draft, check: str) -> Iterator[Edit]:
    """If one part of an `all` fails alone, the pods that the others name can go."""
    for number, step in draft.steps.items():
        key = "always" if "always" in step else "eventually"
        if step.get("check") == check:
            for index, part in enumerate(step.get(key, {}).get("all", []), 1):
                edit = partial(_instead_of, number, step, step | {key: part})
                yield f"with only part {index} of the check", edit


def _instead_of(number: int, old: Data, new: Data, draft: Draft) -> Draft:
    return draft.with_step(number, new) if draft.steps[number] == old else draft


def _removals(draft: Draft, size: int) -> Iterator[Edit]:
    """The last first, because a step can only be needed by later ones."""
    numbers = list(draft.steps)
    for start in reversed(range(0, len(numbers), size)):
        gone = numbers[start : start + size]
        names = ", ".join(str(number + 1) for number in gone)
        yield f"without step {names}", partial(_without, gone)


def _without(numbers: list[int], draft: Draft) -> Draft:
    """An undo goes with the last of its faults, and a wait for a strike with its trap."""
    waits = [wait for wait, trap in draft.strikes.items() if trap in numbers]
    rest = draft.without([*numbers, *waits])
    needed = set(rest.undos.values())
    return rest.without([undo for undo in draft.undos.values() if undo and undo not in needed])


def _lowerings(draft: Draft) -> Iterator[Edit]:
    for number, step in reversed(list(draft.steps.items())):
        parameters = step if "fault" in step else step.get("pod", {})
        for key in (key for key in parameters if key not in _NOT_PARAMETERS):
            yield f"without `{key}` in step {number + 1}", partial(_by_default, number, key)
        if "fault" not in step and isinstance(count := parameters.get("replicas"), int):
            for fewer in _counts_below(count):
                edit = partial(_replicas_at_most, number, fewer)
                yield f"with `replicas: {fewer}` in step {number + 1}", edit
        for key in (key for key in _DURATIONS if isinstance(step.get(key), int | float)):
            for seconds in (1, step[key] // 2):
                yield (
                    f"with `{key}: {seconds:g}` in step {number + 1}",
                    partial(_at_most, number, key, seconds),
                )
    # Last, because each costs a snapshot.
    for key in (key for key in draft.head.get("lab", {}) if key not in _WHERE_IT_RUNS):
        yield f"without the lab's `{key}`", partial(_without_setting, key)


def _by_default(number: int, key: str, draft: Draft) -> Draft:
    step = draft.steps[number]
    rest = _but(key, step) if "fault" in step else step | {"pod": _but(key, step["pod"])}
    return draft.with_step(number, rest)


def _at_most(number: int, key: str, seconds: float, draft: Draft) -> Draft:
    step = draft.steps[number]
    return draft.with_step(number, step | {key: seconds}) if step.get(key, 0) > seconds else draft


def _replicas_at_most(number: int, count: int, draft: Draft) -> Draft:
    step = draft.steps[number]
    if step["pod"].get("replicas", 0) <= count:
        return draft
    return draft.with_step(number, step | {"pod": step["pod"] | {"replicas": count}})


def _without_setting(key: str, draft: Draft) -> Draft:
    return draft.with_lab(_but(key, draft.head["lab"]))


def _but(key: str, data: Data) -> Data:
    return {name: value for name, value in data.items() if name != key}


def _baits(draft: Draft) -> dict[int, list[int]]:
    """For each wait for a strike, the steps since its trap, which lead the process there."""
    return {
        wait: [n for n in draft.steps if trap < n < wait] for wait, trap in draft.strikes.items()
    }


def _never_undone(draft: Draft) -> set[int]:
    return {fault for fault, undo in draft.undos.items() if undo is None}


def _pods_made_by(draft: Draft) -> set[str]:
    steps = [step for step in draft.steps.values() if "pod" in step and "fault" not in step]
    return {name for step in steps for name in _pods_of(step)}


def _pods_of(step: Data) -> Iterator[str]:
    """By name, and by their label with each count that they reach."""
    for each in rounds_of(step):
        pod = each["pod"]
        name, replicas = pod["name"], int(pod.get("replicas", 0))
        yield from [f"{name}-{number}" for number in range(replicas)] or [name]
        yield from (f"{count + 1} of app={name}" for count in range(replicas or 1))


def _pods_named_in(value: object) -> Iterator[str]:
    match value:
        case Selection(kind="pod", name=str(name)):
            yield name
        case ObjectIs(object=Selection(selector=str(labels)), count=int(count)) if count:
            yield f"{count} of {labels}"
        case Selection(kind="pod", selector=str(labels)):
            yield f"{value.count or 1} of {labels}"
        case BaseModel():
            yield from _pods_named_in([part for _, part in value])
        case list():
            for part in value:
                yield from _pods_named_in(part)
