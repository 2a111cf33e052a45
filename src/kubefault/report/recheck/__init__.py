"""An edited scenario, judged against the histories of a stored test. No VM, and no guessing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Generic, TypeVar

from kubefault.judge.blame import Pair, follows_a_cause
from kubefault.judge.history import Began, Checked, Ended, Entry, History, KnownBug, StepBegan
from kubefault.judge.proofs import checks_of, mishaps, violations
from kubefault.judge.verdict import Judgement, in_view_of, judge, suspects
from kubefault.node.layout import Layout
from kubefault.report.recheck.alignment import Alignment, Placed, align
from kubefault.report.recheck.labs import lab_difference, placement_like
from kubefault.report.recheck.recording import Recording, Unobserved
from kubefault.report.stored import StoredTest, StoredTrial
from kubefault.run.control import Control
from kubefault.scenario.model import Reproduces, Scenario
from kubefault.scenario.steps import CheckStep

E = TypeVar("E", Checked, KnownBug)


@dataclass(frozen=True)
class Comparison(Generic[E]):
    """Of a check or a signature. `control` is there if the outcome rests on it."""

    name: str
    old: E | None
    new: E | Unobserved
    control: E | Unobserved | None = None


@dataclass(frozen=True)
class Recheck:
    outcome: Judgement | Unobserved
    checks: Sequence[Comparison[Checked]] = ()
    signatures: Sequence[Comparison[KnownBug]] = ()
    notes: Sequence[str] = ()


@dataclass
class _Rejudged:
    """A recording's answers: for each check, one a round."""

    recording: Recording
    rounds: dict[str, list[Checked | Unobserved]] = field(default_factory=dict)
    bugs: list[KnownBug | Unobserved] = field(default_factory=list)

    def answer(self, name: str) -> Checked | Unobserved:
        """One violation is enough, but it holds only if every round was observed."""
        rounds = self.rounds[name]
        judged = checks_of(History(each for each in rounds if isinstance(each, Checked)))
        if judged and judged[0].verdict == "violated":
            return judged[0]
        return next((each for each in rounds if isinstance(each, Unobserved)), None) or judged[0]

    @property
    def history(self) -> History:
        kept = [
            e for e in self.recording.history.of(Entry) if not isinstance(e, Checked | KnownBug)
        ]
        answers = [*(each for rounds in self.rounds.values() for each in rounds), *self.bugs]
        return History([*kept, *(each for each in answers if isinstance(each, Entry))])


def recheck(
    test: StoredTest,
    scenario: Scenario,
    asked: Mapping[str, str],
    earlier: Sequence[Checked] = (),
) -> Recheck:
    """`earlier` is what a first attempt violated before it lost its lab."""
    stored = test.trial()
    if stored is None or not _has_steps(stored):
        return Recheck(Unobserved("the run did not get as far as its steps"))
    began = stored.history.of(Began)[0]
    place = placement_like(began, scenario, asked)
    if why := lab_difference(test, began, scenario, place):
        return Recheck(Unobserved(f"the lab differs: {why}"))
    bugs = [bug for bug in scenario.reproduces if bug.applies_to(began.lab)]
    found = _Rechecker(stored, scenario, bugs, place.spec.layout).recheck()
    if isinstance(found.outcome, Judgement):
        return replace(found, outcome=in_view_of(earlier, found.outcome, stored.history))
    return found


class _Rechecker:
    def __init__(
        self, stored: StoredTrial, scenario: Scenario, bugs: list[Reproduces], layout: Layout
    ) -> None:
        self._stored, self._bugs, self._layout = stored, bugs, layout
        self._recording = Recording(stored, layout)
        self._alignment = align(scenario.steps, self._recording.ran)
        self._control = Control([], History(), keeps_pace=False)

    def recheck(self) -> Recheck:
        trial = self._trial()
        control = self._rejudged(self._stored_at("control"), is_control=True)
        history = trial.history
        blamed = {check.name for check in violations(history) if follows_a_cause(check, history)}
        checks = [
            Comparison(
                name,
                self._old_check(name),
                trial.answer(name),
                _in_control(control, name) if name in blamed else None,
            )
            for name in trial.rounds
        ]
        signatures = [
            self._signature(number, bug, trial, control if blamed else None)
            for number, bug in enumerate(self._bugs)
            if bug.shows
        ]
        notes = _shifts(self._alignment, self._recording)
        if why := self._obstacle() or _first_unobserved([*checks, *signatures]):
            return Recheck(Unobserved(why), checks, signatures, notes)
        first = Pair(history, control.history if control and blamed else None)
        names = [check.name for check in suspects(first.trial, first.control)]
        further = self._further_pairs(names)
        if isinstance(further, Unobserved):
            return Recheck(further, checks, signatures, notes)
        if blamed.intersection(names) and not further:
            notes.append("a run would also repeat this violation, to confirm it")
        return Recheck(judge(first.trial, first.control, further), checks, signatures, notes)

    def _trial(self) -> _Rejudged:
        alignment, trial = self._alignment, self._answers(self._recording, is_control=False)
        for check in alignment.beyond:
            why = Unobserved("the steps before it are not the run's")
            trial.rounds.setdefault(check.check, []).append(why)
        for group in alignment.cut_short:
            checks = [placed.check for placed in alignment.placed]
            names = {c.check for c in checks if c.round and c.round.group == group}
            if not any(_is_violated(trial.answer(name)) for name in names):
                for name in names:
                    trial.rounds[name].append(Unobserved("the run left out its later rounds"))
        if alignment.difference:
            trial.bugs = [Unobserved("the steps are not the run's") for _ in self._bugs]
        return trial

    def _answers(self, recording: Recording, *, is_control: bool) -> _Rejudged:
        declared = {name for bug in self._bugs for name in bug.checks if not is_control}
        found = _Rejudged(recording, bugs=list(map(recording.known_bug, self._bugs)))
        for placed in self._alignment.placed:
            check = self._control.instead_of(placed.check) if is_control else placed.check
            assert isinstance(check, CheckStep)
            # As in a run, only the first violation that no bug declares gets a longer look.
            violated = {name for name in found.rounds if _is_violated(found.answer(name))}
            may_be_late = check.check in declared or not violated <= declared
            answer = recording.check(replace(placed, check=check), may_be_late=may_be_late)
            found.rounds.setdefault(check.check, []).append(answer)
            if _was_cut_short(check, answer) and not is_control:
                found.bugs = [_unless_absent(bug, check) for bug in found.bugs]
        return found

    def _stored_at(self, *folders: str) -> StoredTrial:
        return StoredTrial(self._stored.folder.joinpath(*folders))

    def _rejudged(self, stored: StoredTrial, *, is_control: bool) -> _Rejudged | None:
        """A control, or a repeat, has the trial's steps at the same places, but may end sooner."""
        if not _has_steps(stored):
            return None
        return self._answers(Recording(stored, self._layout), is_control=is_control)

    def _further_pairs(self, names: Sequence[str]) -> list[Pair] | Unobserved:
        pairs = []
        for folder in sorted(self._stored.folder.glob("again-*")) if names else ():
            trial = self._rejudged(self._stored_at(folder.name), is_control=False)
            control = self._rejudged(self._stored_at(folder.name, "control"), is_control=True)
            for name in names:
                answer = trial.answer(name) if trial else Unobserved("it did not begin")
                answer = _in_control(control, name) if _is_violated(answer) else answer
                if isinstance(answer, Unobserved):
                    return Unobserved(f"{name}, in the repeat that is to confirm it: {answer.why}")
            assert trial is not None
            pairs.append(Pair(trial.history, control.history if control else None))
        return pairs

    def _old_check(self, name: str) -> Checked | None:
        twins = [p.index for p in self._alignment.placed if p.check.check == name and p.replaces]
        checked = self._recording.checked
        old = [checked[index] for index in twins if index in checked]
        old = [c for c in checked.values() if c.name == name] or old
        return next(iter(checks_of(History(old))), None)

    def _signature(
        self, number: int, bug: Reproduces, trial: _Rejudged, control: _Rejudged | None
    ) -> Comparison[KnownBug]:
        recorded = [old for old in self._recording.history.of(KnownBug) if old.shown is not None]
        alike = [old for old in recorded if bug.shows and old.shows == bug.shows.plain()]
        alike += [old for old in recorded if old.checks == bug.checks or len(recorded) == 1]
        new, twin = trial.bugs[number], None
        if control and isinstance(new, KnownBug) and new.seen_at is not None:
            twin = control.bugs[number]
            steps = [ran for ran in self._recording.ran if ran.began <= new.seen_at]
            is_absent = isinstance(twin, KnownBug) and not twin.shown
            if is_absent and len(control.recording.ran) < len(steps):
                twin = Unobserved("it ended before the step at which the trial shows this")
        return Comparison(", ".join(bug.checks), next(iter(alike), None), new, twin)

    def _obstacle(self) -> str:
        history = self._recording.history
        if not history.of(Ended) or any(ran.state == "failed" for ran in self._recording.ran):
            return f"the run ended early: {next(iter(mishaps(history)), 'a step was cut short')}"
        difference = self._alignment.difference
        return difference and f"the steps differ: {difference}"


def _has_steps(stored: StoredTrial) -> bool:
    return bool(stored.history.of(Began)) and bool(stored.history.of(StepBegan))


def _is_violated(answer: Checked | Unobserved) -> bool:
    return isinstance(answer, Checked) and answer.verdict == "violated"


def _was_cut_short(check: CheckStep, answer: Checked | Unobserved) -> bool:
    """One breach settles an `always`, but a run would look for a signature for all of its time."""
    if check.eventually is not None or isinstance(answer, Unobserved):
        return False
    return answer.window.until < answer.window.reached + check.seconds


def _unless_absent(bug: KnownBug | Unobserved, check: CheckStep) -> KnownBug | Unobserved:
    if isinstance(bug, KnownBug) and bug.shown is False:
        return Unobserved(f"it may yet show: the run did not watch {check.check} for all its time")
    return bug


def _in_control(control: _Rejudged | None, name: str) -> Checked | Unobserved:
    return control.answer(name) if control else Unobserved("the run had no control")


def _first_unobserved(comparisons: Sequence[Comparison[Checked] | Comparison[KnownBug]]) -> str:
    for each in comparisons:
        if isinstance(each.new, Unobserved):
            return each.new.why
        if isinstance(each.control, Unobserved):
            return f"in the control: {each.control.why}"
    return ""


def _shifts(alignment: Alignment, recording: Recording) -> list[str]:
    """A check takes time, so editing one moves all that follows it."""

    def takes_as_long(placed: Placed) -> bool:
        old = recording.ran[placed.index].step if placed.replaces else None
        if not isinstance(old, CheckStep):
            return False
        if (checked := recording.checked.get(placed.index)) and _was_cut_short(old, checked):
            return False
        is_timed = not (old.eventually or placed.check.eventually)
        return recording.is_unchanged(placed) or (is_timed and old.seconds == placed.check.seconds)

    kept = {placed.index for placed in alignment.placed if placed.replaces}
    last = max((placed.index for placed in alignment.placed), default=0)
    is_shortened = any(index < last and index not in kept for index in recording.checked)
    is_reordered = any(one.index > other.index for one, other in pairwise(alignment.placed))
    if is_shortened or is_reordered or not all(map(takes_as_long, alignment.placed[:-1])):
        return [
            "each check is judged from when this run reached it; the edits may move that moment"
        ]
    return []
