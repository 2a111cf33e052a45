"""One stored history, asked what it was not asked when it was recorded."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass

from kubefault.judge.conditions import BaseCondition, Journal
from kubefault.judge.findings import Finding, first_sighting
from kubefault.judge.following import Question
from kubefault.judge.history import (
    Began,
    Checked,
    Entry,
    FaultBegan,
    FieldRefused,
    FieldTyped,
    JournalLine,
    JournalRead,
    KnownBug,
    StepBegan,
    Stream,
    Window,
)
from kubefault.judge.inquiry import Inquiry
from kubefault.judge.readings import Doubt
from kubefault.node.layout import Layout
from kubefault.report.recheck.alignment import Placed
from kubefault.report.recheck.gathered_journal import GatheredJournal
from kubefault.report.recheck.sources import Lens, Sampling, in_words, signature_of
from kubefault.report.steps import steps_of
from kubefault.report.stored import StoredTrial
from kubefault.run.windows import inquiry_of
from kubefault.scenario.implicit_steps import IdleStep
from kubefault.scenario.model import Reproduces
from kubefault.scenario.rounds import Round
from kubefault.scenario.steps import CheckStep, FaultStep, WaitStep

# More than two records of one line can differ by, through rounding.
_STAMP_SECONDS = 2e-6


@dataclass(frozen=True)
class Unobserved:
    """Only a new run can tell."""

    why: str


class Recording:
    """Of a trial that began its steps."""

    def __init__(self, stored: StoredTrial, layout: Layout) -> None:
        self.history, self.ran = stored.history, steps_of(stored.history)
        self._journal = GatheredJournal(stored, layout)
        self._slowness = self.history.of(Began)[0].slowness
        self.checked: dict[int, Checked] = {}
        rounds: dict[str, deque[Checked]] = defaultdict(deque)
        for checked in self.history.of(Checked):
            rounds[checked.name].append(checked)
        for ran in self.ran:
            if isinstance(ran.step, CheckStep) and ran.state != "failed":
                self.checked[ran.index] = rounds[ran.step.check].popleft()
        self._sampling = self._what_was_sampled()

    def check(self, placed: Placed, *, may_be_late: bool = False) -> Checked | Unobserved:
        """Unless it `may_be_late`, a slow guest gets the longer look that it would get in a run."""
        check, index = placed.check, placed.index
        has_failed = any(ran.state == "failed" for ran in self.ran[:index])
        if has_failed or index + placed.replaces > len(self.ran):
            return Unobserved("it ended before this check")
        twin = self.checked.get(index) if placed.replaces else None
        if placed.replaces and twin is None:
            return Unobserved(self.ran[index].detail)
        window, limit = self._window(check, index, twin), self._limit(index)
        if twin and self.is_unchanged(placed):
            is_settled = twin.verdict != "violated" or may_be_late
            # The run had its longer look, unless the violation was declared then.
            is_settled |= twin.at >= window.reached + check.seconds * self._slowness
            late = None if is_settled else self._lateness(check, window, limit)
            return late or twin.model_copy(update={"name": check.check})
        finding = self._finding(check, window, limit)
        if isinstance(finding, Unobserved):
            return finding
        is_settled = finding.verdict != "violated" or may_be_late
        if not is_settled and (late := self._lateness(check, window, limit)):
            return late
        # The faults were last shown to be in place at the end of a recorded check.
        until = min(window.until, limit)
        proofs = [each.at for each in self.checked.values() if until <= each.at <= limit]
        return Checked(
            at=min(proofs, default=until),
            name=check.check,
            verdict=finding.verdict,
            evidence=f"in {check.round}: " * bool(check.round) + finding.evidence,
            window=window.model_copy(update={"until": until}),
            manners=finding.manners,
        )

    def is_unchanged(self, placed: Placed) -> bool:
        old = self.ran[placed.index].step if placed.replaces else None
        labels = {"check": "", "name": None, "control": None}
        return old is not None and old.plain() | labels == placed.check.plain() | labels

    def known_bug(self, bug: Reproduces) -> KnownBug | Unobserved:
        declared = {"checks": bug.checks, "sometimes": bug.sometimes}
        entry = KnownBug(at=self.ran[-1].ended, shown=None, checks=[], sometimes=False)
        if bug.shows is None:
            return entry.model_copy(update=declared)
        for twin in self.history.of(KnownBug):
            if signature_of(twin) == bug.shows:
                return twin.model_copy(update=declared | {"shows": bug.shows.plain()})
        if isinstance(sighting := self._sighting(bug.shows), Unobserved):
            return sighting
        at, evidence = sighting
        found = {"shown": at is not None, "seen_at": at, "evidence": evidence}
        return entry.model_copy(update=declared | found | {"shows": bug.shows.plain()})

    def _lateness(self, check: CheckStep, window: Window, limit: float) -> Unobserved | None:
        """Of a violated check: why a slow guest may be to blame, if it may."""
        if check.eventually is None or self._slowness <= 1:
            return None
        until = window.reached + check.seconds * self._slowness
        late = self._finding(check, window.model_copy(update={"until": until}), limit)
        if isinstance(late, Finding) and late.verdict == "violated":
            return None
        return Unobserved(f"the guest was {self._slowness:g} times as slow, and may be to blame")

    def _finding(self, check: CheckStep, window: Window, limit: float) -> Finding | Unobserved:
        is_always = check.eventually is None
        until, start = min(window.until, limit), window.opened if is_always else window.reached
        lens = self._lens(check.condition, window.opened, until)
        inquiry = inquiry_of(check, lens, window)
        finding = inquiry.with_causes(inquiry.finding(until), until)
        if why := self._unreadable(inquiry):
            return Unobserved(why)
        # What was seen to happen needs no watch on the rest of the window.
        if finding.verdict == ("violated" if is_always else "held") and not check.stable_for:
            return finding
        if lens.unrecorded:
            return Unobserved(f"{in_words(lens.unrecorded[0])}: not recorded")
        reach, source = self._sampling.reach(check.condition, start)
        if not is_always and (early := inquiry.finding(min(until, reach))).verdict == "held":
            return early
        if reach < until and (window.until <= limit or reach == start):
            return Unobserved(_sampled_for(source, reach - start, window.until - start))
        if limit < window.until:
            seen = min(limit, reach) - window.reached
            return Unobserved(f"it needs {check.seconds:g} s, and {seen:.1f} s were observed")
        return Unobserved(finding.evidence) if finding.verdict == "unknown" else finding

    def _sighting(self, condition: BaseCondition) -> tuple[float | None, str] | Unobserved:
        opened, last = self._start_of_signatures(), self.ran[-1]
        # Sources were last asked how far they reach when the last check closed.
        until = self.checked[last.index].window.until if last.index in self.checked else last.ended
        lens = self._lens(condition, opened, last.ended)
        window = Window(opened=opened, reached=opened, until=until, baseline=opened)
        inquiry = Inquiry(condition, Question(lens, window, opened))
        seen = first_sighting(inquiry.signal(last.ended))
        if why := self._unreadable(inquiry):
            return Unobserved(why)
        if seen:
            return seen.at, seen.evidence
        if lens.unrecorded:
            return Unobserved(f"{in_words(lens.unrecorded[0])}: not recorded")
        reach, source = self._sampling.reach(condition, opened)
        if reach < until:
            return Unobserved(_sampled_for(source, reach - opened, until - opened))
        final = inquiry.signal(until)[-1]
        if final.doubt is Doubt.UNHEARD:
            return Unobserved(f"{final.evidence}, but its source was not heard from at the end")
        return Unobserved(final.evidence) if final.doubt else (None, final.evidence)

    def _lens(self, condition: BaseCondition, opened: float, until: float) -> Lens:
        """With `journal.log` for each unit that the history has not read up to the end."""
        patterns: dict[Stream, list[str]] = defaultdict(list)
        for leaf in condition.leaves():
            if isinstance(leaf, Journal):
                patterns["journal", leaf.node, leaf.unit].append(leaf.journal)
        read = {each.stream for each in self.history.of(JournalRead) if each.at >= until}
        instead: dict[Stream, Sequence[Entry]] = {}
        for stream in patterns.keys() - read:
            _, node, unit = stream
            # Lines come in order, so the history has all of them up to its last.
            known = self.history.follow(*stream)()
            ends = [each.at + _STAMP_SECONDS for each in known if isinstance(each, JournalLine)]
            since = max([opened, *ends])
            if entries := self._journal.entries(node, unit, patterns[stream], since, until):
                instead[stream] = [*known, *entries]
        return Lens(self.history, instead)

    def _unreadable(self, inquiry: Inquiry) -> str:
        """A run asks the API's schema about a field that never shows, lest it be misspelt."""
        vetted = {(each.resource, each.field) for each in self.history.of(FieldTyped)}
        vetted |= {(each.resource, each.field) for each in self.history.of(FieldRefused)}
        for follower in inquiry.objects:
            kind, field = follower.condition.object.kind, follower.condition.field
            if field and kind.startswith("secret"):
                return "a history does not keep the values of a Secret"
            if field and follower.never_had_field and (kind, field) not in vetted:
                return f"no {kind} ever had {field}, and only the API can say if it is a field"
        return ""

    def _window(self, check: CheckStep, index: int, twin: Checked | None) -> Window:
        recorded = self.checked.get(index)
        reached = recorded.window.reached if recorded else self._moment_before(index)
        fault, any_fault = self._first_fault(check.round, index), self._first_fault(None, index)
        opened = {"start": self.ran[0].began, "fault": fault or reached, "step": reached}
        until, old = reached + check.seconds, self.ran[index].step if twin else None
        if twin and isinstance(old, CheckStep) and old.seconds == check.seconds:
            # It may have been kept open for a sample that was under way.
            until = max(until, twin.window.until)
        actions = [ran for ran in self.ran[:index] if not isinstance(ran.step, CheckStep)]
        disturbed = next((r.ended for r in actions[::-1] if not isinstance(r.step, WaitStep)), None)
        if recorded and self.history.of(Began)[0].format > 1:
            disturbed = recorded.window.disturbed
        return Window(
            opened=opened[check.since],
            reached=reached,
            until=until,
            baseline=fault or any_fault or opened[check.since],
            disturbed=disturbed,
        )

    def _moment_before(self, index: int) -> float:
        return self.ran[index - 1].ended if index else self.ran[0].began

    def _limit(self, index: int) -> float:
        """When the next step that is no check began: from then on, the lab is another."""
        others = (ran for ran in self.ran[index:] if not isinstance(ran.step, CheckStep))
        return next((ran.began for ran in others), self.ran[-1].ended)

    def _first_fault(self, round_: Round | None, before: int) -> float | None:
        """When the windows opened: at the first real fault, or else at what came closest."""
        roles = {began.index: began.role for began in self.history.of(StepBegan)}
        # The very moment is on record only in the window of a check.
        moments = [each.window.baseline for each in self.checked.values()]
        moments += [fault.at for fault in self.history.of(FaultBegan)]
        real, others = [], []
        for ran in (r for r in self.ran[:before] if r.step and round_ in (None, r.step.round)):
            inside = [at for at in moments if ran.began <= at <= ran.ended]
            # In format 1, only such a moment shows that an idle step stood in for a fault.
            is_stand_in = isinstance(ran.step, IdleStep) and (
                ran.step.instead_of == "fault" or (bool(inside) and not roles[ran.index])
            )
            if is_stand_in or (isinstance(ran.step, FaultStep) and not ran.step.setup):
                real.append(min(inside, default=ran.began))
            elif isinstance(ran.step, FaultStep) or roles[ran.index]:
                others.append(min(inside, default=ran.began))
        return min(real or others, default=None)

    def _start_of_signatures(self) -> float:
        return self._first_fault(None, len(self.ran)) or self.ran[0].began

    def _what_was_sampled(self) -> Sampling:
        sampling = Sampling()
        for ran in self.ran:
            if isinstance(ran.step, WaitStep):
                sampling.note(ran.step.wait, ran.began, ran.ended)
            elif isinstance(ran.step, CheckStep) and (checked := self.checked.get(ran.index)):
                window = checked.window
                began = window.reached if ran.step.eventually else window.opened
                sampling.note(ran.step.condition, began, window.until)
        for bug in self.history.of(KnownBug):
            if signature := signature_of(bug):
                ended = bug.at if bug.seen_at is None else bug.seen_at
                sampling.note(signature, self._start_of_signatures(), ended)
        return sampling


def _sampled_for(source: Stream, seconds: float, needed: float) -> str:
    return f"{in_words(source)}: sampled for {seconds:.1f} s of the {needed:.1f} s that it needs"
