"""`issue.md`, under the headings of the form that its target uses."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml
from pydantic import TypeAdapter

from kubefault.distros import Distro, known_distros
from kubefault.judge.conditions import BaseCondition, Condition, Journal
from kubefault.judge.history import (
    Began,
    Checked,
    FaultBegan,
    History,
    Json,
    KnownBug,
    LeftBehind,
    ObjectSeen,
)
from kubefault.judge.proofs import first_cause
from kubefault.report.export.bug import steps_that_matter
from kubefault.report.export.stock import StockLab
from kubefault.report.export.templates import render_form
from kubefault.report.journal import Line, journal_lines
from kubefault.report.stored import StoredTrial
from kubefault.run.results import AttemptResult
from kubefault.runtimes import Runtime, known_runtimes
from kubefault.scenario.scalars import Dumper
from kubefault.scenario.steps import CheckStep
from kubefault.schema import as_recorded

_DEFAULT_FORM = "kubernetes"

# With these, and the template's own limits, the text stays within GitHub's 65,536 characters.
_MOST_LINES = 12
_LINE_CHARACTERS = 500
_STEP_CHARACTERS = 20_000

_CONDITION: TypeAdapter[BaseCondition] = TypeAdapter(Condition)
_TROUBLE = re.compile(r'apparmor="DENIED"|level=(error|warning)|\]: [EWF]\d{4} |Failed with result')
_VARYING = re.compile(r"\b[0-9a-f_-]*\d[0-9a-f_-]*\b|\d+")


def known_forms() -> dict[str, Path]:
    parts: list[Distro | Runtime] = [*known_distros().values(), *known_runtimes().values()]
    default = Path(__file__).with_name("templates") / f"{_DEFAULT_FORM}-issue.md.jinja"
    return {_DEFAULT_FORM: default} | {p.name: p.issue_form for p in parts if p.issue_form}


def issue_text(
    form: str | None,
    trial: StoredTrial,
    control: StoredTrial | None,
    result: AttemptResult,
    rate: str,
) -> str:
    history = trial.history
    [began] = history.of(Began)
    steps = [ran.step.plain() for ran in steps_that_matter(history) if ran.step]
    steps_text = yaml.dump(
        {"lab": began.settings, "steps": steps} if began.settings else steps,
        Dumper=Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True, width=100,
    )  # fmt: skip
    if len(steps_text) > _STEP_CHARACTERS:
        steps_text = f"{steps_text[:_STEP_CHARACTERS]}\n# ... the archive has the rest"
    leftovers = [found for left in history.of(LeftBehind) for found in left.found]
    stock = StockLab.of(history)
    own_form = None if form else stock.distro.issue_form or stock.public_distro.issue_form
    text = render_form(
        own_form or known_forms()[form or _DEFAULT_FORM],
        distro=stock.distro,
        nodes=stock.nodes,
        lab_caveats=began.caveats,
        has_setup=bool(began.setup),
        result=result,
        lab=began.lab,
        node=_node_info(history),
        violated=[c for c in history.of(Checked) if c.verdict == "violated"][:_MOST_LINES],
        leftovers="\n".join(str(found)[:_LINE_CHARACTERS] for found in leftovers[:_MOST_LINES]),
        log="\n".join(
            f"{line.at:6.1f} {line.text[:_LINE_CHARACTERS]}"
            for line in telling_lines(trial, control)
        ),
        rate=rate,
        has_control=control is not None,
        steps_text=steps_text,
    )
    return text.lstrip()


def telling_lines(trial: StoredTrial, control: StoredTrial | None) -> list[Line]:
    """Those that the scenario looks for; then trouble after the fault that the control lacks."""
    history = trial.history
    faults = [fault.at for fault in history.of(FaultBegan)]
    start = min(faults, default=first_cause(history) or 0)
    end = max(check.at for check in history.of(Checked) if check.verdict == "violated")
    lines = [line for line in journal_lines(trial) if start <= line.at <= end]
    patterns = list(_journal_patterns(history))
    pods = {s.object["metadata"]["name"] for s in history.of(ObjectSeen) if _is_own_pod(s)}

    def rank(line: Line) -> int:
        if any(re.search(pattern, line.text) for pattern in patterns):
            return 0
        if not _TROUBLE.search(line.text):
            return 4
        is_about_a_pod = any(re.search(rf"\b{re.escape(pod)}\b", line.text) for pod in pods)
        return 1 if "DENIED" in line.text else 2 if is_about_a_pod else 3

    # A line stands for all that have its cause, apart from numbers and IDs.
    usual = {_shape(line) for line in journal_lines(control)} if control else set()
    firsts = {_shape(line): line for line in reversed(lines)}
    ranked = sorted((rank(line), end - line.at, shape) for shape, line in firsts.items())
    chosen = [shape for r, _, shape in ranked if r == 0 or (r < 4 and shape not in usual)]
    return sorted((firsts[shape] for shape in chosen[:_MOST_LINES]), key=lambda line: line.at)


def _journal_patterns(history: History) -> Iterator[str]:
    with as_recorded():
        conditions = [
            _CONDITION.validate_python(bug.shows) for bug in history.of(KnownBug) if bug.shows
        ]
    for ran in steps_that_matter(history):
        if isinstance(ran.step, CheckStep):
            conditions.append(ran.step.condition)
    for condition in conditions:
        yield from (leaf.journal for leaf in condition.leaves() if isinstance(leaf, Journal))


def _is_own_pod(seen: ObjectSeen) -> bool:
    return seen.resource == "pod" and seen.object["metadata"]["namespace"] != "kube-system"


def _shape(line: Line) -> str:
    cause = line.text.partition(" err=")[2] or line.text
    return _VARYING.sub("0", cause)[:200]


def _node_info(history: History) -> Json:
    """As the node reported it before the first step."""
    node = next(seen.object for seen in history.of(ObjectSeen) if seen.resource == "node")
    info: Json = node["status"]["nodeInfo"]
    return info
