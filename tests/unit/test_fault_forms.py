"""The general faults' parameters and exported forms. Nothing here runs a fault."""

import subprocess

import pytest

from kubefault.faults import WriteFile, known_faults
from kubefault.faults.base import Target
from kubefault.judge.history import FaultBegan
from kubefault.lab.spec import LabSpec
from kubefault.report.export.faults import fault_body

SCRIPTED = {name: fault for name, fault in known_faults().items() if name != "shell"}


@pytest.mark.parametrize("name", SCRIPTED)
def test_an_exported_fault_is_sound_shell_with_every_phase(name):
    scripts = SCRIPTED[name].model_construct().scripts()
    began = FaultBegan(
        at=0, index=0, name=name, node="node1", setup=False, environment={}, scripts=scripts
    )
    body = fault_body(began)
    subprocess.run(["bash", "-n"], input=f"fault() {{\n{body}\n}}", text=True, check=True)
    assert {"inject", "landed"} <= set(scripts)
    assert all(f"\n{phase}() {{" in f"\n{body}" for phase in scripts)


def test_only_a_paths_role_is_replaced():
    fault = WriteFile(file="$KUBELET_ROOT/$CNI_CONF_DIR $(x)", content="")
    variables = fault.environment(Target(LabSpec().layout, str))
    assert variables["FILE"] == "/var/lib/kubelet/$CNI_CONF_DIR $(x)"


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("fault: remove-file, file: etc/hosts", "is not an absolute path"),
        ("fault: remove-file, file: $HOME/x", "starts with $KUBELET_ROOT"),
        ("fault: kill-process, process: shim", "say whose shim it is"),
        ("fault: kill-process, process: kubelet, pod: web", "`pod` goes only with"),
        ("fault: fail-syscall, process: runtime, syscall: 'a:b'", "is not a system call's name"),
        ("fault: step-clock, by: 5s", "`by`"),
        ("fault: add-kernel-args, args: a b", "is not one kernel argument"),
        ("fault: swap-binary, component: kubelet", "either `version` or `file`"),
        ("fault: swap-binary, component: kubelet, version: 1.31", "is not a release"),
        ("fault: swap-binary, component: runc, version: 1.1.5", "runc has no `version` of its own"),
        ("fault: pid-pressure, leave: 0", "`leave`"),
    ],
)
def test_bad_parameters_are_refused(refusal, step, message):
    check = "{check: up, always: {shell: uptime}, for: 1s}"
    assert message in refusal(f"kubefault: 1\nsummary: x\nsteps: [{{{step}}}, {check}]")
