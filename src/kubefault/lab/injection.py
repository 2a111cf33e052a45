"""One fault on one node, from its injection to its undo, with every proof written down."""

import math
import threading

from kubefault.errors import StepFailed
from kubefault.faults.base import Phase, Target
from kubefault.judge.following import Latest
from kubefault.judge.history import FaultBegan, FaultReport, FaultState, History, Json
from kubefault.judge.paths import PodPath, without_role
from kubefault.judge.pod_folders import NoFolder, PodFolders, node_of
from kubefault.judge.selection import Selection, uid_on_node
from kubefault.node.boot import wait_for_next_boot
from kubefault.node.channel import Completed
from kubefault.node.node import Node
from kubefault.record.observer import Observer
from kubefault.scenario.steps import FaultStep


class Injection:
    def __init__(
        self,
        step: FaultStep,
        node: Node,
        observer: Observer,
        history: History,
        index: int,
        held: int,
    ) -> None:
        """`held` is the ID of the process that it is to strike, if a trap has caught that."""
        self.fault, self.node, self._history, self.index = step.fault, node, history, index
        self._observer, self._seconds, self._is_setup = observer, step.seconds, step.setup
        self._scripts = self.fault.scripts()
        self._environment = {
            "STATE": f"/var/lib/kubefault/faults/{index}",
            **({"HELD_PID": str(held)} if held else {}),
            **self.fault.environment(Target(node.layout, self._pod_uid, self._pod_path, step.node)),
        }
        self._acting = threading.RLock()  # a trap's thread may act while a check asks
        self.acted_at = math.inf
        self._awaits_witness = "witness" in self._scripts
        self._notes_read = 0
        self.needs_undo = False

    def inject(self) -> None:
        """Raises unless `landed` is false before and true after."""
        with self._acting:
            self._inject()

    def _inject(self) -> None:
        self.node.must('mkdir -p "$STATE" && : >"$STATE/notes"', env=self._environment)
        for name, file in self.fault.uploads(self.node).items():
            self.node.upload(file, f"{self._environment['STATE']}/{name}")
        if self.fault.moves_clock:
            self._observer.clocks.distrust()
        if "prepare" in self._scripts and not (prepared := self._run("prepare")).ok:
            raise StepFailed(f"{self.fault.name} cannot start, {prepared.complaint}")
        self._history.add(
            FaultBegan(
                at=self._history.now(),
                index=self.index,
                name=self.fault.name,
                node=self.node.name,
                setup=self._is_setup,
                environment=self._environment,
                scripts={str(phase): script for phase, script in self._scripts.items()},
            )
        )
        if (before := self._run("landed")).exit != 1:
            self._miss(f"before the injection, `landed` should exit 1, not {before.complaint}")
        self.needs_undo = "undo" in self._scripts
        if not (injected := self._act("inject")).ok:
            self._miss(f"the injection failed, {injected.complaint}")
        if not (after := self._run("landed")).ok:
            self._miss(f"it did not land, {after.complaint}")
        self._report("landed", after.stdout)
        self._copy_notes()

    def confirm(self, check: str) -> None:
        """A check says nothing about a fault that had healed by its end."""
        with self._acting:
            if not self.needs_undo:
                return
            if not (still := self._run("landed")).ok:
                self._report(
                    "lapsed", f"it was not in place at the end of {check}, {still.complaint}"
                )
            self._copy_notes()

    def seek_witness(self) -> None:
        """For a fault that only a later step can prove. Asked once, at the last moment."""
        if self._awaits_witness:
            self._awaits_witness = False
            seen = self._run("witness")
            self._report("witnessed" if seen.ok else "missed", seen.stdout or seen.complaint)

    def undo(self) -> None:
        with self._acting:
            if self.needs_undo:
                self._undo()

    def _undo(self) -> None:
        self.seek_witness()
        self.needs_undo = False
        if not (undone := self._act("undo")).ok:
            why = undone.complaint
        elif (after := self._run("landed")).exit != 1:
            why = f"afterwards, `landed` should exit 1, not {after.complaint}"
        else:
            self._report("undone", after.stdout)
            self._copy_notes()
            return
        self._report("undo-failed", why)
        raise StepFailed(f"{self.fault.name} was not undone: {why}")

    def _miss(self, why: str) -> None:
        self._report("missed", why)
        raise StepFailed(f"{self.fault.name} is unproven: {why}")

    def _act(self, phase: Phase) -> Completed:
        def act() -> Completed:
            done = self._run(phase)
            self.acted_at = min(self.acted_at, self._history.now())
            return done

        if not self.fault.reboots:
            return act()
        with self._observer.across_a_reboot(self.node):
            boot = self._observer.clocks.look_at(self.node)
            if (asked := act()).ok:
                wait_for_next_boot(self.node, boot, self._seconds)
            return asked

    def _run(self, phase: Phase) -> Completed:
        return self.node.run(self._scripts[phase], seconds=self._seconds, env=self._environment)

    def _report(self, state: FaultState, detail: str, at: float | None = None) -> None:
        at = self._history.now() if at is None else at
        self._history.add(FaultReport(at=at, index=self.index, state=state, detail=detail.strip()))

    def _copy_notes(self) -> None:
        notes = self.node.run('cat "$STATE/notes"', env=self._environment).stdout.splitlines()
        for note in notes[self._notes_read :]:
            stamp, _, text = note.partition(" ")
            self._report("note", text, at=round(float(stamp) - self._history.epoch, 6))
        self._notes_read = len(notes)

    def _pod_uid(self, pods: Selection) -> str:
        return uid_on_node(the_one(pods, self._history, self.fault.name))

    def _pod_path(self, path: PodPath) -> str:
        if path.volume:
            self._observer.watch_volumes()
        pod = the_one(path.pod, self._history, self.fault.name)
        needs = f"{self.fault.name} needs {path}"
        try:
            folder = PodFolders(path, self._history).of(pod)
        except NoFolder as why:
            raise StepFailed(f"{needs}: {why}") from None
        if folder is None:
            raise StepFailed(f"{needs}, and that pod is on no node yet")
        if (node := node_of(pod)) != self.node.name:
            raise StepFailed(f"{needs}, which is on {node}; give the step `node: {node}`")
        return without_role(folder, self.node.layout.environment)


def the_one(pods: Selection, history: History, needed_by: str) -> Json:
    present = [seen.object for seen in Latest("pod", history).of(pods) if not seen.deleted]
    if len(present) != 1:
        raise StepFailed(f"{needed_by} needs one {pods}, and there are {len(present)}")
    return present[0]
