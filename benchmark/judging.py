"""What judging costs on a large cluster, and what a long trial keeps in memory. It needs no VM."""

import gzip
import json
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark.figures import Figure
from kubefault.judge.history import History, Json, ObjectSeen, ProcessesSeen, WatchState, Window
from kubefault.judge.inquiry import Inquiry
from kubefault.record.processes import parse_processes
from kubefault.record.watch import sharing
from kubefault.run.windows import inquiry_of
from kubefault.scenario.steps import CheckStep

_REAL_HISTORY = Path(__file__).parents[1] / "tests/unit/recorded/duplicates.jsonl.gz"
_PODS, _UPDATES, _PROCESSES_A_POD, _SAMPLES = 100, 50, 3, 600
_ALL_PODS = {"selector": "app=many"}
_WINDOW = Window(opened=1, reached=1, until=1, baseline=1, disturbed=1)


def figures() -> Iterator[Figure]:
    first, later = _seconds_of_polls()
    yield Figure("100 pods, 50 updates each: a first poll", first, 0.2, "s", "of CPU allowed", 1)
    yield Figure("The same: a later poll", later, 0.2, "s", "of CPU allowed", 1)
    # In a new process, where nothing that was freed earlier can be used again.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        added = pool.submit(_megabytes_of_samples).result()
    yield Figure("300 processes sampled for 10 minutes", added, 50, "MB", "allowed", 1)


def _seconds_of_polls() -> tuple[float, float]:
    """The first reads every update. The later one comes after one more of each pod."""
    history, pods = History(), _Pods()
    for update in range(_UPDATES):
        pods.update(history, at=update)
    field = 'status.conditions[?(@.type=="Ready")].status'
    inquiry = _inquiry(history, {"object": _ALL_PODS, "field": field, "is": True})
    first = _seconds_of_poll(inquiry, _UPDATES)
    pods.update(history, at=_UPDATES)
    return first, _seconds_of_poll(inquiry, _UPDATES + 1)


def _seconds_of_poll(inquiry: Inquiry, until: float) -> float:
    started = time.process_time()
    finding = inquiry.finding(until)
    seconds = time.process_time() - started
    assert finding.awaits == "word", finding
    return seconds


def _megabytes_of_samples() -> float:
    with TemporaryDirectory() as folder:
        history = History(file=Path(folder, "history.jsonl"))
        _Pods().update(history, at=0)
        inquiry = _inquiry(history, {"same_containers": _ALL_PODS})
        output = "".join(map(_process_line, range(_PODS * _PROCESSES_A_POD)))
        before = _resident_megabytes()
        for at in range(1, _SAMPLES + 1):
            history.add(ProcessesSeen(at=at, node="node1", processes=parse_processes(output, {})))
        finding = inquiry.finding(_SAMPLES)
        assert finding.verdict == "held", finding
        return _resident_megabytes() - before


def _resident_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().partition("VmRSS:")[2].split()[0]) / 1024


class _Pods:
    """Copies of a real pod. Each update is parsed anew and kept as a watch keeps it."""

    def __init__(self) -> None:
        with gzip.open(_REAL_HISTORY) as lines:
            items = [entry["object"] for entry in map(json.loads, lines) if "object" in entry]
        ready = {"type": "Ready", "status": "True"}.items()
        self._text = next(
            json.dumps(item)
            for item in items
            if item["kind"] == "Pod" and item["metadata"]["namespace"] == "default"
            if any(ready <= each.items() for each in item["status"].get("conditions", []))
        )
        self._known: dict[int, Json] = {}

    def update(self, history: History, at: int) -> None:
        for number in range(_PODS):
            pod = json.loads(self._text)
            pod["metadata"] |= {"name": f"pod-{number}", "uid": _uid(number)}
            pod["metadata"] |= {"labels": {"app": "many"}, "resourceVersion": f"{at}{number}"}
            pod["status"]["containerStatuses"][0]["restartCount"] = at
            pod["status"]["conditions"][-1]["lastProbeTime"] = str(at)
            self._known[number] = pod = sharing(pod, self._known.get(number))
            history.add(
                ObjectSeen(at=at + number / 1000, resource="pod", deleted=False, object=pod)
            )
        if at == 0:
            history.add(WatchState(at=0.5, resource="pod", state="listed"))


def _inquiry(history: History, condition: Json) -> Inquiry:
    check = CheckStep.model_validate({"check": "c", "always": condition, "for": _SAMPLES})
    return inquiry_of(check, history, _WINDOW)


def _uid(pod: int) -> str:
    return f"{pod:08x}-0000-0000-0000-000000000000"


def _process_line(number: int) -> str:
    """As `processes.sh` prints it."""
    pod, place = divmod(number, _PROCESSES_A_POD)
    cgroup = f"0::/kubepods/besteffort/pod{_uid(pod)}/{number:064x}"
    stat = f"{1000 + number} (sleep) S 1 {'0 ' * 17}{5000 + number} 0 0"
    return f"process\t{cgroup}\t{f'c{place}' * bool(place)}\t{stat}\tsleep 86400\n"
