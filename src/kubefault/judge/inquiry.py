"""Any condition's truth over a window, as a pure function of a history that may still grow."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from kubefault.judge import conditions, node_signals
from kubefault.judge.api_signals import EventFollower, GoneFollower, ObjectFollower, ReadyFollower
from kubefault.judge.causes import causes_in_words
from kubefault.judge.conditions import AllOf, AnyOf, BaseCondition, Not, ObjectIs, selection_of
from kubefault.judge.findings import Finding, at_some_point, throughout
from kubefault.judge.following import Follower, Named, Question
from kubefault.judge.journal_signal import JournalFollower, RestartsFollower
from kubefault.judge.log_signal import LogFollower
from kubefault.judge.node_signals import SampleFollower
from kubefault.judge.probe_signal import ProbeFollower
from kubefault.judge.probes import Probe
from kubefault.judge.readings import Doubt, Signal, all_of, any_of, negated, reading
from kubefault.judge.request_signal import RequestsFollower
from kubefault.judge.scene import Scene
from kubefault.judge.selection import Selection
from kubefault.judge.trap_signal import StruckFollower

_FOLLOWERS: dict[type[BaseCondition], Callable[[Any, Question], Follower]] = {
    conditions.ObjectIs: ObjectFollower,
    conditions.Gone: GoneFollower,
    conditions.Ready: ReadyFollower,
    conditions.Restarts: RestartsFollower,
    conditions.Logs: LogFollower,
    Probe: ProbeFollower,
    conditions.Event: EventFollower,
    conditions.Journal: JournalFollower,
    conditions.ShellCondition: node_signals.ShellFollower,
    conditions.Copies: node_signals.CopiesFollower,
    conditions.SameContainers: node_signals.SameContainersFollower,
    conditions.Leftovers: node_signals.LeftoversFollower,
    conditions.Requests: RequestsFollower,
    conditions.Struck: StruckFollower,
}

SignalUntil = Callable[[float], Signal]

# An event may be told of a little after the change that it explains.
_EVENT_LAG_SECONDS = 2


class Inquiry:
    def __init__(self, condition: BaseCondition, question: Question, stable_for: float = 0) -> None:
        self._question, self._stable_for = question, stable_for
        self._followers: list[Follower] = []
        # The parts that name objects, each with whether it is denied.
        self._subjects: list[tuple[Selection, SignalUntil, bool]] = []
        self.signal = self._follow(condition, replace(question, must_last=bool(stable_for)))

    @property
    def objects(self) -> list[ObjectFollower]:
        """They say what else the history would need: a field's schema, or the node's word."""
        return [each for each in self._followers if isinstance(each, ObjectFollower)]

    def finding(self, until: float) -> Finding:
        signal, allow_gaps = self.signal(until), self._question.allow_gaps
        if self._question.is_always:
            found = throughout(signal, allow_gaps=allow_gaps)
        else:
            found = at_some_point(signal, until, stable_for=self._stable_for, allow_gaps=allow_gaps)
        if found.verdict == "held" and (gaps := self._gaps(signal, until)):
            gap = f"the longest gap between samples was {max(gaps):.1f} s"
            return replace(found, evidence=f"{found.evidence}; {gap}")
        return found

    def with_causes(self, finding: Finding, until: float) -> Finding:
        """Adds why the objects of the parts that failed were not ready, where they were not."""
        if finding.verdict == "held":
            return finding
        moment = until if finding.broken_at is None else finding.broken_at
        failed = [
            selection
            for selection, signal, is_denied in self._subjects
            if signal(moment)[-1].truth in (is_denied, None)
        ]
        history = self._question.history
        scene = Scene(history, moment, min(moment + _EVENT_LAG_SECONDS, until))
        causes = causes_in_words(failed, scene, history)
        return replace(finding, evidence="; ".join([finding.evidence, *causes]))

    def _gaps(self, signal: Signal, until: float) -> list[float]:
        ends = [r.at for r in signal[1:]] + [until]
        down = [end - r.at for r, end in zip(signal, ends, strict=True) if r.doubt is Doubt.GAP]
        samplers = [each for each in self._followers if isinstance(each, SampleFollower)]
        return [*filter(None, down), *(sampler.longest_gap(until) for sampler in samplers)]

    def _follow(self, condition: BaseCondition, question: Question) -> SignalUntil:
        match condition:
            case AllOf() | AnyOf():
                parts = [self._follow(part, question) for part in condition.parts]
                combined = all_of if isinstance(condition, AllOf) else any_of
                return lambda until: combined([part(until) for part in parts])
            case Not():
                denied = replace(question, is_denied=not question.is_denied)
                inner = self._follow(condition.not_, denied)
                return lambda until: negated(inner(until))
        return self._follow_leaf(condition, question)

    def _follow_leaf(self, leaf: BaseCondition, question: Question) -> SignalUntil:
        own = [_FOLLOWERS[Probe if isinstance(leaf, Probe) else type(leaf)](leaf, question)]
        selection = selection_of(leaf)
        named = selection and Named(selection, question.history)
        if selection and selection.count is not None and not isinstance(leaf, ObjectIs):
            own.append(ObjectFollower(ObjectIs(object=selection), question))
        self._followers += own

        def signal(until: float) -> Signal:
            if named and (why := named.why_unknown()):
                return [reading(question.start, None, why)]
            signals = [follower.signal(until) for follower in own]
            return all_of(signals) if signals[1:] else signals[0]

        if selection:
            self._subjects.append((selection, signal, question.is_denied))
        return signal
