"""What the checkup does to a lab, stage by stage."""

import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from kubefault.checkup.stages import Stage
from kubefault.errors import LabError
from kubefault.judge.history import Began, Trouble
from kubefault.judge.leftovers import describe
from kubefault.lab.cluster import Cluster
from kubefault.lab.needs import all_needs_of, obstacles
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.node.node import node_name
from kubefault.progress import still_going
from kubefault.run.attempt import Attempt
from kubefault.run.folders import new_test_folder
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.results import AttemptResult
from kubefault.scenario.loader import load
from kubefault.scenario.steps import BaseStep, PodStep, WaitStep
from kubefault.search.recorded_run import RecordedRun, job_of

MUST_HOLD = Path(__file__).with_name("doctor-restart-runtime.yaml")
MUST_BE_VIOLATED = Path(__file__).with_name("doctor-kill-container.yaml")

# In memory alone, so a node that was booted again, and not restored, has lost it.
MARK = "/run/kubefault-doctor"


class Examination:
    """The stages from `restore` to `tear down` share one lab. It is the caller's to `close`."""

    _saved: LabSnapshot

    def __init__(self, spec: LabSpec, run: RecordedRun) -> None:
        self.described: dict[str, str] = {}
        """What was really running, once a lab has answered."""
        self._spec, self._run = spec, run
        self._nodes = [node_name(number) for number in range(1, spec.nodes + 1)]
        self._pod_steps = [step for node in self._nodes for step in _running_a_pod_on(node)]
        self._shared = Attempt(
            lambda: Checkpoint(self._saved),
            Plan(self._pod_steps),
            new_test_folder(run.folder.path, "doctor-restored-lab"),
        )
        self._clean_up = ExitStack()

    @property
    def stages(self) -> list[Stage]:
        def shared() -> list[Path]:
            return [self._shared.folder]

        hold, violate = (partial(self._attempts_at, f) for f in (MUST_HOLD, MUST_BE_VIOLATED))
        return [
            Stage("host", self._ask_the_host),
            Stage("boot", self._boot, "host"),
            Stage("snapshot", self._save, "boot"),
            Stage("restore", self._restore, "snapshot", shared),
            Stage("pod", self._run_pods, "restore", shared),
            Stage("census", self._take_census, "pod", shared),
            Stage("tear down", self._tear_down, "snapshot"),
            Stage("must hold", self._see_it_hold, "census", hold),
            Stage("must be violated", self._see_it_violated, "pod", violate),
        ]

    def close(self) -> None:
        self._clean_up.close()

    def _ask_the_host(self) -> str:
        found = obstacles(all_needs_of(self._spec))
        if problems := list(filter(None, found.values())):
            raise LabError("\n".join(problems))
        return "it has all that this lab needs"

    def _boot(self) -> str:
        started = time.time()
        lab = self._run.runner.snapshot_of(self._spec)
        if lab.snapshot.stat().st_mtime < started:
            return "not booted now: an earlier run left the lab in the cache"
        return f"installed {self._spec.distro} on {self._every_node}"

    def _save(self) -> str:
        """A snapshot of its own, because that of the lab may be from the cache."""

        def mark(cluster: Cluster) -> None:
            for node in cluster.nodes.values():
                node.must(f"touch {MARK}")

        with still_going("saving the lab"):
            self._saved = self._run.runner.snapshot_of(self._spec).after(mark)
        self._clean_up.callback(self._saved.discard)
        self._clean_up.callback(self._shared.close)
        return f"saved {self._every_node} with a mark in memory"

    def _restore(self) -> str:
        with still_going("restoring the lab"):
            trial = self._shared.first.trial
        [began] = trial.history.of(Began)
        self.described = began.lab | {"slowness": f"{began.slowness:g}"}
        for node in trial.cluster.nodes.values():
            if not node.run(f"test -e {MARK}").ok:
                raise LabError(f"{node.name} is not as it was saved: it has lost {MARK}")
        return "the mark is there, and the API server answers"

    def _run_pods(self) -> str:
        for step in self._pod_steps:
            self._shared.first.perform(step)
        return f"Ready, and running once, on {self._every_node}"

    def _take_census(self) -> str:
        with still_going("taking the census"):
            left = self._shared.first.trial.left_behind()
        if left.error:
            raise LabError(left.error)
        if left.found:
            each = (f"{leftover.node}: {leftover}" for leftover in left.found)
            raise LabError("\n".join([f"with no fault, {describe(left.found)}", *each]))
        return f"no leftovers on {self._every_node}"

    def _tear_down(self) -> str:
        earlier = len(self._shared.first.history.of(Trouble))
        with still_going("tearing the lab down"):
            self.close()
        if troubles := self._shared.first.history.of(Trouble)[earlier:]:
            raise LabError(troubles[0].message)
        return "the restored lab and its snapshot are gone"

    def _see_it_hold(self) -> str:
        result = self._conclude(MUST_HOLD)
        if result["verdict"] != "held":
            raise LabError(f"{result['verdict']}: {result['reason']}")
        return f"a pod outlived a restart of the runtime{_on_a_retry(result)}"

    def _see_it_violated(self) -> str:
        result = self._conclude(MUST_BE_VIOLATED)
        # This outcome takes a proven fault, and a control that holds.
        if result["outcome"] != "reproduced":
            raise LabError(f"{result['verdict']}: {result['reason']}")
        return f"a kill was noticed, and its control held{_on_a_retry(result)}"

    def _conclude(self, file: Path) -> AttemptResult:
        return self._run.conclude(job_of(file, None, load(file)[None], self._spec), further_pairs=0)

    def _attempts_at(self, file: Path) -> list[Path]:
        return sorted(self._run.folder.path.glob(f"{file.stem}*"))

    @property
    def _every_node(self) -> str:
        return self._nodes[0] if len(self._nodes) == 1 else f"{len(self._nodes)} nodes"


def _running_a_pod_on(node: str) -> list[BaseStep]:
    """The API's word that it is Ready, and then the node's own."""
    name = f"on-{node}"
    return [
        PodStep.model_validate({"pod": {"name": name, "node": node}}),
        WaitStep.model_validate({"wait": {"copies": name, "is": 1}, "within": "30s"}),
    ]


def _on_a_retry(result: AttemptResult) -> str:
    return ", at the second attempt" if result["attempt"] > 1 else ""
