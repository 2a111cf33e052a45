"""Running a scenario that has no fault, with probes in one of the node's programs."""

import base64
import gzip
import time
from collections.abc import Sequence
from dataclasses import dataclass

from kubefault.errors import KubefaultError, StepFailed
from kubefault.faults.traps import TRACE_PROGRAM, TRACE_SCRIPT
from kubefault.node.node import Node
from kubefault.progress import stage
from kubefault.run.runner import Job
from kubefault.run.take import Replay, Take
from kubefault.search.moments import Stack, Trace
from kubefault.search.recorded_run import RecordedRun

# Longer than the kubelet's and the runtime's usual periods, of up to 10 s.
_IDLE_SECONDS = 15
# Both traces start from one snapshot, so a job of once a minute would fall into the steps of both.
_HALF_A_MINUTE = 30


@dataclass(frozen=True)
class Tracer:
    """The trace begins where the trap will be set: before the step at the index `start`."""

    run: RecordedRun
    process: str
    node: str
    start: int

    def trace(self, job: Job, functions: Sequence[str], *, is_second: bool = False) -> Trace:
        traces = []

        def play(take: Take) -> None:
            steps = job.plan.steps
            Replay(steps[: self.start])(take)
            node = take.trial.cluster.node(self.node)
            if is_second:
                with stage("letting the node's timers get out of step with the first run"):
                    time.sleep(_HALF_A_MINUTE)
            with stage(f"putting probes in {len(functions)} functions of the {self.process}"):
                self._ask(node, "start", FUNCTIONS=" ".join(functions), TRACE=TRACE_PROGRAM)
            with stage("seeing what it does by itself"):
                time.sleep(_IDLE_SECONDS)
                idle = self._part(node, 1)
            Replay(steps[self.start :])(take)
            traces.append(Trace(idle, self._part(node, 2)))

        result = self.run.conclude(job, further_pairs=0, play=play)
        if result["verdict"] != "held":
            raise KubefaultError(f"with no fault, the scenario must hold: {result['reason']}")
        return traces[-1]

    def _part(self, node: Node, number: int) -> list[Stack]:
        text = gzip.decompress(base64.b64decode(self._ask(node, "part", PART=str(number)))).decode()
        return [tuple(line.split("\t")) for line in text.splitlines() if line]

    def _ask(self, node: Node, phase: str, **variables: str) -> str:
        variables |= {"STATE": "/run/kubefault-trace", "TRAPPED": self.process}
        result = node.run(f"{TRACE_SCRIPT}\n{phase}\n", seconds=700, env=variables)
        if not result.ok:
            raise StepFailed(f"cannot trace the {self.process}, {result.complaint}")
        return result.stdout
