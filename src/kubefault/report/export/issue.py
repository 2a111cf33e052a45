"""`issue.md`, under the headings of the form that its target uses."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import yaml

from kubefault.distros import Distro, known_distros
from kubefault.judge.history import Checked, History, Json, LeftBehind, ObjectSeen
from kubefault.report.difference import Differences, line_of
from kubefault.report.export.bug import steps_that_matter
from kubefault.report.export.stock import StockLab
from kubefault.report.export.templates import fenced, plain, render_form
from kubefault.report.export.typed_faults import typed_fault
from kubefault.report.export.typed_steps import TypedStep, TypedSteps, expectation
from kubefault.report.export.vagrant import is_the_lab_that_ran
from kubefault.report.failure_kinds import failures
from kubefault.report.steps import RanStep
from kubefault.run.results import AttemptResult
from kubefault.runtimes import Runtime, known_runtimes
from kubefault.scenario.scalars import Dumper
from kubefault.scenario.steps import CheckStep, FaultStep

_DEFAULT_FORM = "kubernetes"

# With these, and the template's own limits, the text stays within GitHub's 65,536 characters.
_MOST_CHECKS = 6
_MOST_LINES = 12
_MORE_DIFFERENCES = 25
_LINE_CHARACTERS = 400
_COMMAND_CHARACTERS = 5_000
_STEP_CHARACTERS = 20_000
_SETTING_CHARACTERS = 4_000
_TITLE_CHARACTERS = 90

# By the keys of a scenario's `lab:`. The others explain themselves.
_SETTINGS = {
    "kubelet_config": "in the kubelet's configuration file",
    "kubelet_flags": "the kubelet's flags",
    "kubeadm_config": "in kubeadm's configuration",
    "containerd_config": "in containerd's configuration",
    "runtime": "the runtime's release",
    "shim_path": "which of the snap's folders comes first in containerd's PATH",
    "kernel_args": "the kernel's arguments",
    "addons": "add-ons, which the script installs",
    "files": "files, which the script writes",
    "provision": "scripts that ran first, which the script holds",
    "binaries": "own builds, by their SHA-256",
}


def known_forms() -> dict[str, Path]:
    parts: list[Distro | Runtime] = [*known_distros().values(), *known_runtimes().values()]
    default = Path(__file__).with_name("templates") / f"{_DEFAULT_FORM}-issue.md.jinja"
    return {_DEFAULT_FORM: default} | {p.name: p.issue_form for p in parts if p.issue_form}


def issue_text(
    form: str | None,
    history: History,
    control: History | None,
    result: AttemptResult,
    rate: str,
    differences: Differences,
) -> str:
    stock, steps = StockLab.of(history), steps_that_matter(history)
    violated = (failures(history, control) or failures(history, None))[:_MOST_CHECKS]
    checks = {ran.step.check: ran.step for ran in steps if isinstance(ran.step, CheckStep)}
    leftovers = [found for left in history.of(LeftBehind) for found in left.found]
    own_form = None if form else stock.distro.issue_form or stock.public_distro.issue_form
    text = render_form(
        own_form or known_forms()[form or _DEFAULT_FORM],
        distro=stock.distro,
        public_distro=stock.public_distro,
        nodes=stock.nodes,
        lab_caveats=stock.began.caveats,
        has_setup=bool(stock.began.setup),
        settings=_settings(stock.settings),
        vagrantfile_was_run=is_the_lab_that_ran(stock),
        result=result,
        lab=stock.began.lab,
        node=_node_info(history),
        violated=violated,
        expectations={name: expectation(check) for name, check in checks.items()},
        leftovers="\n".join(str(found)[:_LINE_CHARACTERS] for found in leftovers[:_MOST_LINES]),
        differences=differences,
        top=[line_of(each, _LINE_CHARACTERS) for each in differences.top],
        more=[line_of(each, _LINE_CHARACTERS) for each in differences.rest[:_MORE_DIFFERENCES]],
        rate=rate,
        has_control=control is not None,
        steps_text="\n\n".join(_numbered(TypedSteps(steps, stock))),
    )
    return f"# {plain(_title(violated[0], steps, stock))}\n\n{text.lstrip()}"


def _title(check: Checked, steps: Sequence[RanStep], stock: StockLab) -> str:
    """What was seen, and what had been done."""
    seen = re.sub(r" \([^()]*\)", "", check.evidence.partition("\n")[0]) or f"{check.name} fails"
    causes = (ran.step for ran in steps if ran.step and ran.step.is_cause and ran.began <= check.at)
    if (cause := next(causes, None)) is None:
        return _short(seen)
    if not isinstance(cause, FaultStep):
        return f"After the step {_short(cause.title)!r}, {_short(seen)}"
    words = typed_fault(cause, stock.public_layout).words
    without_parameters = re.sub(r" \(\w+: .*\)$", "", words)
    return f"After you {_short(without_parameters)}, {_short(seen)}"


def _short(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _TITLE_CHARACTERS else f"{line[:_TITLE_CHARACTERS]}..."


def _numbered(steps: Iterable[TypedStep]) -> Iterator[str]:
    room = _STEP_CHARACTERS
    for number, step in enumerate(steps, 1):
        is_too_long = len(step.commands) > _COMMAND_CHARACTERS
        text = plain(_capitalised(step.words)[:_LINE_CHARACTERS])
        if step.is_left_out_of_the_control:
            text = f"**{text}**"
        if step.takes_the_script or is_too_long:
            text += f". `reproduce.sh` does this, as its step {number}."
        else:
            text += f":\n\n{fenced(step.commands, 'sh')}" if step.commands else "."
        if (room := room - len(text := f"{number}. " + _indented(text, len(f"{number}. ")))) < 0:
            yield f"{number}. `reproduce.sh` has the rest, from its step {number}."
            return
        yield text


def _indented(text: str, width: int) -> str:
    return re.sub(r"\n(?!\n)", "\n" + " " * width, text)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _settings(settings: Json) -> str:
    named = {_SETTINGS.get(key, key): value for key, value in settings.items() if key != "nodes"}
    text = yaml.dump(named, Dumper=Dumper, sort_keys=False, allow_unicode=True) if named else ""
    return text[:_SETTING_CHARACTERS] + "\n# ..." * bool(text[_SETTING_CHARACTERS:])


def _node_info(history: History) -> Json:
    """As the node reported it before the first step."""
    node = next(seen.object for seen in history.of(ObjectSeen) if seen.resource == "node")
    info: Json = node["status"]["nodeInfo"]
    return info
