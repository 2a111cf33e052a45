"""Conditions about API objects and events, read from a history."""

import math
from dataclasses import dataclass, replace

from kubefault.judge.claims import rests_on_a_node
from kubefault.judge.conditions import Event, Gone, ObjectIs, Ready
from kubefault.judge.confirmations import Confirmations
from kubefault.judge.container_reasons import ContainerReasons
from kubefault.judge.coverage import Coverage
from kubefault.judge.fields import FieldReader
from kubefault.judge.following import Follower, Named, Question, name_of
from kubefault.judge.history import (
    Entry,
    FieldRefused,
    FieldType,
    FieldTyped,
    Json,
    NodeAsked,
    ObjectSeen,
)
from kubefault.judge.manners import Manner
from kubefault.judge.misfits import Survey
from kubefault.judge.population import Population
from kubefault.judge.readings import Account, Doubt, Reading, Signal, doubted, reading, watched
from kubefault.judge.rollouts import ReadinessReader
from kubefault.judge.values import is_found


class ObjectFollower(Follower):
    def __init__(self, condition: ObjectIs, question: Question) -> None:
        self.condition, self._question = condition, question
        self._count = condition.object.count if condition.count is None else condition.count
        self._survey = Survey(condition)
        self._reasons = ContainerReasons(condition.object, question.history)
        self._refusal = ""
        self._read_from_the_start(None)

    @property
    def lacks_type(self) -> bool:
        return self._field.lacks_type

    @property
    def never_had_field(self) -> bool:
        return len(self._readings) > 1 and not self._survey.has_value

    @property
    def rests_on_old_news(self) -> bool:
        return bool(self._confirmations.doubt)

    def signal(self, until: float) -> Signal:
        self._catch_up()
        start = self._question.start
        refusal = "" if self._survey.has_value else self._refusal
        if why := refusal or self._survey.objection:
            return [reading(start, None, f"{self.condition.field}: {why}")]
        signal = self._confirmations.over(self._coverage.over(self._readings, start, until), until)
        return self._with_reasons(signal, until)

    def _reader(self, *, one_is_enough: bool) -> FieldReader | ReadinessReader:
        return FieldReader(self.condition, one_is_enough=one_is_enough)

    def _read_from_the_start(self, field_type: FieldType | None) -> None:
        self._news = self._question.history.follow("api", self.condition.object.kind)
        # That no object is like this denies it of every element, as a `not` does.
        one_is_enough = self._question.is_denied != (self._count == 0)
        self._field = self._reader(one_is_enough=one_is_enough)
        self._field.type = field_type
        self._coverage, self._confirmations = Coverage(), Confirmations(self._question)
        self._population = Population(
            self.condition, self._count, one_is_enough=self._question.is_denied
        )
        self._readings = [reading(-math.inf, *self._population.account())]

    def _catch_up(self) -> None:
        for entry in self._news():
            self._take(entry)
            if self._field.type is None and (learnt := self._type_from(entry)):
                if self._field.lacks_type:
                    self._read_from_the_start(learnt)
                    return self._catch_up()
                self._field.type = learnt
        return None

    def _type_from(self, entry: Entry) -> FieldType | None:
        if isinstance(entry, FieldTyped) and entry.field == self.condition.field:
            return entry.type
        return self._survey.type

    def _take(self, entry: Entry) -> None:
        self._coverage.note(entry)
        if isinstance(entry, ObjectSeen):
            self._see(entry)
        elif isinstance(entry, NodeAsked):
            self._confirmations.note(entry)
        elif isinstance(entry, FieldRefused | FieldTyped) and entry.field == self.condition.field:
            self._refusal = entry.why if isinstance(entry, FieldRefused) else ""

    def _see(self, seen: ObjectSeen) -> None:
        item, uid = seen.object, seen.object["metadata"]["uid"]
        is_covered = not seen.deleted and self.condition.object.covers(item)
        account = self._field.account(item) if is_covered else None
        before = self._population.put(uid, account)
        if account:
            self._survey.add(item)
            if before != [account[0]] and rests_on_a_node(self.condition, item):
                self._confirmations.changed(uid, seen.at)
        elif before:
            self._confirmations.forget(uid)
        else:
            return
        truth, evidence, manners = self._population.account()
        if truth != self._readings[-1].truth:
            self._confirmations.start_again(seen.at)
        doubt = Doubt.UNREADABLE if truth is None else self._confirmations.doubt
        self._readings.append(Reading(seen.at, truth, evidence, doubt, manners=manners))

    def _with_reasons(self, signal: Signal, until: float) -> Signal:
        """Added last, and only where a check may break: a workload's pods change without it."""
        question = self._question
        breaches = [index for index, r in enumerate(signal) if r.truth is question.is_denied]
        for index in breaches if question.is_always else breaches[-1:]:
            breach = signal[index]
            is_standing = not question.is_always and index == len(signal) - 1
            if reasons := self._reasons.at(until if is_standing else breach.at):
                manners = tuple(replace(manner, reasons=reasons) for manner in breach.manners)
                signal[index] = replace(breach, manners=manners)
        return signal


class ReadyFollower(ObjectFollower):
    def __init__(self, condition: Ready, question: Question) -> None:
        super().__init__(condition.of_status, question)

    def _reader(self, *, one_is_enough: bool) -> ReadinessReader:
        return ReadinessReader()


class GoneFollower(Follower):
    def __init__(self, condition: Gone, question: Question) -> None:
        self._selection, self._start = condition.gone, question.start
        self._news = question.history.follow("api", condition.gone.kind)
        self._coverage = Coverage()
        self._present: dict[str, Json] = {}
        self._readings = [reading(-math.inf, *self._account())]

    def signal(self, until: float) -> Signal:
        for entry in self._news():
            self._coverage.note(entry)
            if isinstance(entry, ObjectSeen):
                uid = entry.object["metadata"]["uid"]
                if not entry.deleted and self._selection.covers(entry.object):
                    self._present[uid] = entry.object
                elif self._present.pop(uid, None) is None:
                    continue
                self._readings.append(reading(entry.at, *self._account()))
        return self._coverage.over(self._readings, self._start, until)

    def _account(self) -> Account:
        kind = self._selection.kind
        for item in self._present.values():
            deleting = "deletionTimestamp" in item["metadata"]
            evidence = f"{name_of(item)} is still {'Terminating' if deleting else 'there'}"
            return False, evidence, (Manner("gone", "terminating" if deleting else "there", kind),)
        return True, f"{self._selection} is gone", (Manner("gone", "gone", kind),)


@dataclass(frozen=True)
class _Match:
    at: float
    subject: tuple[str | None, ...]
    repeats: int
    reason: str
    text: str


class EventFollower(Follower):
    def __init__(self, condition: Event, question: Question) -> None:
        self._condition, self._question = condition, question
        self._news = question.history.follow("api", "event")
        self._about = Named(condition.object, question.history) if condition.object else None
        self._coverage = Coverage()
        self._counts: dict[str, int] = {}
        self._matches: list[_Match] = []

    def signal(self, until: float) -> Signal:
        for entry in self._news():
            self._coverage.note(entry)
            if isinstance(entry, ObjectSeen) and not entry.deleted:
                self._see(entry.at, entry.object)
        start, readings = self._question.start, self._readings()
        signal = self._coverage.over(readings, start, until)
        if not self._question.allow_gaps:
            signal = self._blinded_by_gaps(signal, until)
        # Once there have been enough, no outage can take them back.
        if (enough := readings[-1]).truth and enough.at <= until:
            earlier = [r for r in signal if r.at < enough.at]
            return earlier + watched([enough], max(enough.at, start), until)
        return signal

    def _see(self, at: float, event: Json) -> None:
        uid, about = event["metadata"]["uid"], event["involvedObject"]
        count = event.get("series", event).get("count") or 1
        repeats, self._counts[uid] = count - self._counts.get(uid, 0), count
        texts = event.get("reason", ""), event.get("message", "")
        if at >= self._question.window.opened and any(
            is_found(self._condition.event, text) for text in (*texts, event.get("type", ""))
        ):
            subject = about.get("kind"), about.get("namespace"), about.get("name")
            self._matches.append(_Match(at, subject, repeats, texts[0], ": ".join(texts)))

    def _readings(self) -> list[Reading]:
        pattern, total = self._condition.event, 0
        subjects = set(map(_identity, self._about.objects())) if self._about else None
        too_few = (Manner("event", "too few", about=pattern),)
        readings = [reading(-math.inf, False, f"0 events match {pattern!r}", too_few)]
        for match in self._matches:
            if subjects is None or match.subject in subjects:
                total += match.repeats
                if total >= self._condition.at_least:
                    manner = Manner("event", "matching", about=pattern, value=match.reason)
                    return [*readings, reading(match.at, True, f"event {match.text}", (manner,))]
                evidence = f"{total} events match {pattern!r}"
                readings.append(reading(match.at, False, evidence, too_few))
        return readings

    def _blinded_by_gaps(self, signal: Signal, until: float) -> Signal:
        """An event that was missed would count for the rest of the window."""
        for outage in self._coverage.outages:
            if outage.doubt is Doubt.GAP and outage.ended > self._question.window.opened:
                return doubted(signal, outage.began, math.inf, until, Doubt.GAP, outage.why)
        return signal


def _identity(item: Json) -> tuple[str | None, ...]:
    return item["kind"], item["metadata"].get("namespace"), item["metadata"]["name"]
