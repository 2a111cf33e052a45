"""Which time the node has vouched for, of a status that has not changed since a fault."""

import math
from dataclasses import replace

from kubefault.judge.following import Question
from kubefault.judge.history import NodeAsked
from kubefault.judge.readings import Doubt, Reading, Signal, during, just_after


class Confirmations:
    def __init__(self, question: Question) -> None:
        self._question = question
        # The objects that need the node's word, and up to when they have it.
        self._old: dict[str, float] = {}
        self._since, self._news_since = -math.inf, math.inf
        self._spans: dict[float, float] = {}
        self.denial = ""

    @property
    def doubt(self) -> Doubt:
        return Doubt.UNCONFIRMED if self._old else Doubt.NONE

    def changed(self, uid: str, at: float) -> None:
        """An object's truth. After the fault that is news, though not of the rest of a window."""
        disturbed, self.denial = self._question.window.disturbed, ""
        if disturbed is not None and (at <= disturbed or self._question.is_always):
            self._old.setdefault(uid, -math.inf)
        elif disturbed is not None and self._question.must_last:
            self._old.setdefault(uid, -math.inf)
            self._news_since = min(self._news_since, at)
        else:
            self.forget(uid)

    def forget(self, uid: str) -> None:
        self._old.pop(uid, None)

    def start_again(self, at: float) -> None:
        """What the node confirms from now on says nothing of what the API said before."""
        self._since = at

    def note(self, answer: NodeAsked) -> None:
        if denials := [why for uid, why in answer.denied.items() if uid in self._old]:
            self.denial, self._news_since = denials[0], math.inf
            # An `always` asks only that the kubelet, once it has caught up, still says the same.
            if not self._question.is_always:
                self.start_again(answer.at)
        elif self._old:
            self.denial = ""
            self._old |= {uid: at for uid, at in answer.confirmed.items() if uid in self._old}
            self._spans[self._since] = min(self._old.values())

    def over(self, signal: Signal, until: float) -> Signal:
        for began, ended in self._spans.items():
            signal = during(signal, began, just_after(ended), until, _confirmed)
        signal = during(signal, self._news_since, math.inf, until, _news)
        if self.denial and (last := signal[-1]).doubt is Doubt.UNCONFIRMED:
            evidence = f"{last.evidence} ({self.denial})"
            return [*signal[:-1], replace(last, evidence=evidence, is_contradicted=True)]
        return signal


def _news(reading: Reading) -> Reading:
    return replace(reading, is_news=reading.doubt is Doubt.UNCONFIRMED)


def _confirmed(reading: Reading) -> Reading:
    return replace(reading, doubt=Doubt.NONE) if reading.doubt is Doubt.UNCONFIRMED else reading
