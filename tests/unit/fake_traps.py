"""Traps for the fake lab. Each springs as soon as it is set, unless its function says otherwise."""

from kubefault.judge.history import TrapSet, TrapSprung

UNREACHED = "main.unreached"


class FakeAmbush:
    def __init__(self, step, node, history, index):
        self.index, self.set_at, self.sprung = index, history.now(), None
        self._when, self._history, self._name = step.trap, history, step.called

    def arm(self, strike, afterwards, *, lets_go, seconds):
        trap, history = {"index": self.index, "name": self._name}, self._history
        history.add(TrapSet(at=self.set_at, **trap))
        if self._when.enters != UNREACHED:
            strike(0)
            self.sprung = TrapSprung(at=history.now(), hit=self.set_at, held=0, detail="", **trap)
            history.add(self.sprung)

    def settle(self):
        pass

    def disarm(self):
        return f"{UNREACHED} was entered 0 times" * (self._when.enters == UNREACHED)


def use_fake_traps(monkeypatch):
    monkeypatch.setattr("kubefault.run.faults.Ambush", FakeAmbush)


def trap(function="main.write", leaves="broken"):
    """A step whose fault makes the file `leaves`."""
    fault = {"fault": "shell", "run": f"touch {leaves}", "landed": f"test -e {leaves}"}
    return fault | {"undo": f"rm {leaves}", "when": {"process": "runtime", "enters": function}}


def never(file, name="", seconds=0.01):
    return {"check": name or f"no-{file}", "never": {"shell": f"test -e {file}"}, "for": seconds}
