"""When the last census ends, with a real node's findings replayed on a clock of the test's own."""

from itertools import cycle
from types import SimpleNamespace

import pytest
from recordings import recorded

from kubefault.judge.history import CensusTaken, History, LeftBehind
from kubefault.run.trial import Trial

FOUND = recorded("duplicates").of(LeftBehind)[0].found


class Replay(History):
    """Gives the answers in turn, each after `seconds`."""

    def __init__(self, answers, seconds):
        super().__init__()
        self.answers, self.seconds, self.clock = cycle(answers), seconds, 0

    def now(self):
        return self.clock

    def sleep(self, seconds):
        self.clock += seconds
        assert self.clock < 600, "the census goes on for ever"

    def look_now(self):
        self.add(CensusTaken(at=self.clock, seconds=self.seconds, found=next(self.answers)))
        self.sleep(self.seconds)


@pytest.fixture
def left_behind(monkeypatch):
    def replay(*answers, seconds):
        node = Replay(answers, seconds)
        monkeypatch.setattr("kubefault.run.trial.time", node)
        trial = SimpleNamespace(history=node, observer=SimpleNamespace(census=node))
        return Trial.left_behind(trial).found

    return replay


@pytest.mark.parametrize("seconds", [1, 30, 70])
def test_a_node_that_is_slow_to_answer_does_not_pass_for_a_clean_one(left_behind, seconds):
    assert left_behind(FOUND, seconds=seconds) == FOUND


def test_findings_that_come_and_go_neither_count_nor_hold_it_up(left_behind):
    lasting, *passing = FOUND[:3]
    assert left_behind(*([lasting, one] for one in passing), seconds=1) == [lasting]
