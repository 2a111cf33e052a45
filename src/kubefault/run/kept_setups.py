"""A slow set-up stays in the cache for a while, so that the next run of its test goes on from it.

Each is a snapshot with a note beside it. The note is written last, so without one it is not used.
"""

import json
import re
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from itertools import takewhile
from pathlib import Path

from pydantic import BaseModel, ValidationError

import kubefault
from kubefault.errors import InvalidInput
from kubefault.host import cache, eviction
from kubefault.host.digests import digest
from kubefault.judge.history import History, Json, StepBegan
from kubefault.lab.cluster import Cluster
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.node.channel import Completed
from kubefault.progress import log
from kubefault.providers.known import PROVIDERS
from kubefault.record.observer import recorders_for
from kubefault.run.plan import Checkpoint, Plan
from kubefault.run.shared_starts import resting_points
from kubefault.run.take import Take, checkpoint_of
from kubefault.scenario.steps import CheckStep, WaitStep

MOST_KEPT = 3
# Saving takes about half of this, so one more run repays it.
_WORTH_KEEPING_SECONDS = 15
# A restore steps the node's clock by the snapshot's age, and a token lasts an hour by default.
_LIFETIME_SECONDS = 30 * 60
# What may fall due within that time.
_GOES_BY_THE_CLOCK = re.compile(
    r"cronjob|activeDeadlineSeconds|ttlSecondsAfterFinished|expirationSeconds|create\W+token",
    re.IGNORECASE,
)
_PREFIX, _NOTE, _PAST = "set-up-", "note.json", "past.jsonl"


class _Note(BaseModel):
    began: float
    saved: float
    results: list[Completed]
    secrets: list[Json]
    """The node's RAM, in the same private folder, holds them too. An export must know them."""


class KeptSetUp:
    """The steps of a plan up to `end`. What it finds or saves is in use until `release`."""

    def __init__(self, plan: Plan, end: int) -> None:
        self._plan, self._end = plan, end
        self._entry: Path | None = None

    @property
    def is_in_use(self) -> bool:
        return self._entry is not None

    def find(self, lab: LabSnapshot) -> Checkpoint | None:
        name = self._name_on(lab)
        for entry in (entry for entry in _entries() if entry.name.startswith(name)):
            if not ((note := _fresh_note(entry)) and cache.claim(entry)):
                continue
            self._entry = entry
            try:
                past = History.load(entry / _PAST)
            except (OSError, InvalidInput):
                self.release(forget=True)
                continue
            log.info(
                "going on after step %d, from a set-up that was saved %.0f s ago "
                "(--lab-fresh takes every step)",
                self._end,
                time.time() - note.saved,
            )
            steps, watched = self._plan.steps[: self._end], self._plan.conditions
            found = checkpoint_of(lab.as_in(entry), past, steps, note.results, watched)
            return replace(found, secrets=note.secrets, saved=note.saved)
        return None

    def is_due(self, take: Take) -> bool:
        """Whether the take has just finished the set-up, and took long enough over it."""
        if len(take.asked) != self._end:
            return False
        return take.history.now() - take.history.of(StepBegan)[0].at >= _WORTH_KEEPING_SECONDS

    def save(self, lab: LabSnapshot, set_up: Callable[[Cluster], Take]) -> Checkpoint:
        takes: list[Take] = []
        # A name of its own, so that no run waits for another.
        name, began = f"{self._name_on(lab)}-{secrets.token_hex(4)}", time.time()
        try:
            later = lab.after(lambda cluster: takes.append(set_up(cluster)), name)
        except BaseException:
            for lock in cache.cache_root().glob(f"{name}-*.lock"):
                lock.unlink(missing_ok=True)
            raise
        self._entry, take, now = later.snapshot, takes[-1], time.time()
        results = take.results
        saved = checkpoint_of(later, take.history, take.steps, results, self._plan.conditions)
        note = _Note(began=began, saved=now, results=results, secrets=take.secrets)
        try:
            History(file=later.snapshot / _PAST).add(*saved.past)
            (later.snapshot / _NOTE).touch(0o600)
            (later.snapshot / _NOTE).write_text(note.model_dump_json(), "utf-8")
        except OSError as error:
            log.info("the set-up is not kept for the next run: %s", error)
        return replace(saved, secrets=take.secrets, saved=now)

    def release(self, *, forget: bool = False) -> None:
        if (entry := self._entry) is not None:
            self._entry = None
            if forget:
                (entry / _NOTE).unlink(missing_ok=True)
            cache.release(entry)
            prune_set_ups()

    def _name_on(self, lab: LabSnapshot) -> str:
        """A loaded step holds the contents of its files, charts and includes."""
        steps = self._plan.steps[: self._end]
        written = [(step.plain(), sorted(step.model_fields_set)) for step in steps]
        # A later check may be another, if the set-up's history has all that it would have recorded.
        recorders = sorted(set().union(*map(recorders_for, self._plan.conditions)))
        inputs = [cache.build_of(lab.snapshot), repr(lab.spec), json.dumps([written, recorders])]
        return _PREFIX + digest([*inputs, *_code_of(lab.spec)])


def set_up_to_keep(plan: Plan, spec: LabSpec) -> KeptSetUp | None:
    """None where an old set-up could decide the verdict."""
    # Only a guest that is built here is offline. No key covers what another fetches.
    if not (PROVIDERS[spec.provider].has_quick_snapshots and spec.guest.is_built_here):
        return None
    unchecked = takewhile(lambda step: not isinstance(step, CheckStep), plan.steps)
    if not any(step.is_cause for step in unchecked):
        return None  # a violation would count with no control and no confirmation
    if not (end := max(resting_points(plan), default=0)):
        return None
    if any(isinstance(s, CheckStep | WaitStep) and s.since == "start" for s in plan.steps[end:]):
        return None
    if _GOES_BY_THE_CLOCK.search(json.dumps([step.plain() for step in plan.steps[:end]])):
        return None
    return KeptSetUp(plan, end)


def is_kept_set_up(entry: Path) -> bool:
    return entry.name.startswith(_PREFIX)


def prune_set_ups() -> None:
    """Leaves the newest few that can still be used, and any that a run is using or making."""
    notes = {entry: _fresh_note(entry) for entry in _entries()}
    saved = {entry: note.saved for entry, note in notes.items() if note}
    for entry in notes.keys() - sorted(saved, key=saved.__getitem__)[-MOST_KEPT:]:
        with suppress(OSError):  # `kubefault gc` will say why
            if eviction.remove_unless_in_use(entry):
                entry.with_suffix(".lock").unlink(missing_ok=True)


def _entries() -> list[Path]:
    return list(filter(is_kept_set_up, eviction.entries()))


def _fresh_note(entry: Path) -> _Note | None:
    try:
        note = _Note.model_validate_json((entry / _NOTE).read_bytes())
    except (OSError, ValidationError):
        return None
    return note if 0 <= time.time() - note.began < _LIFETIME_SECONDS else None


def _code_of(spec: LabSpec) -> list[Path]:
    """The distro and the runtime may come from other packages."""
    own = Path(kubefault.__file__).parent.rglob("*")
    files = sorted(path for path in own if path.suffix in (".py", ".sh", ".pl"))
    modules = (import_module(part.__module__) for part in (spec.parts.distro, spec.parts.runtime))
    return [*files, *(Path(module.__file__) for module in modules if module.__file__)]
