"""The commands in `issue.md`, and the Python test beside it."""

import ast
import base64
import subprocess

import pytest
from fake_lab import FakeLab, build_instead
from pydantic import TypeAdapter
from recordings import recorded

from kubefault.cli import main
from kubefault.report.export.python_file import literals_of, scrubbed_python
from kubefault.report.export.scrub import Scrubber
from kubefault.report.export.stock import StockLab
from kubefault.report.export.typed_steps import TypedSteps
from kubefault.report.steps import RanStep
from kubefault.run.runner import PYTHON_COPY
from kubefault.scenario.steps import Step

REVISION = "refresh-duplicates-pods_revision_labsnap_debian-13_1.32.3"
RUNTIME = "snap.microk8s.daemon-containerd"
SECRETIVE = '''
PASSWORD = "LEAK1assigned"  # it rhymes with LEAK2hint
SHORT = "k9z"

def test_other(lab, api_key="LEAK3default"):
    """Logs in with LEAK1assigned."""
    token = lab.token()
    connect(token=token, password="LEAK4" "keyword")
    lab.apply({"kind": "Secret", "stringData": {"a": SHORT}, "data": {"b": "TEVBSzViYXNlNjQ="}})
    lab.shell(f"curl -u bob:LEAK6inACommand {token}")
    assert b"LEAK5base64" in lab.read()
'''


def typed(*steps):
    """On MicroK8s, for which the recorded lab stands in."""
    parsed = TypeAdapter(list[Step]).validate_python(steps)
    ran = [RanStep(n, step, step.title, 0, 0, "done", "") for n, step in enumerate(parsed)]
    return list(TypedSteps(ran, StockLab.of(recorded("duplicates"))))


@pytest.mark.parametrize(
    ("step", "command"),
    [
        ({"fault": "restart-service", "unit": "runtime"}, f"systemctl restart {RUNTIME}"),
        ({"wait": {"ready": "deployment/web"}}, "kubectl rollout status deployment web"),
        ({"wait": {"ready": {"selector": "a=b"}}}, "kubectl wait --for=condition=Ready pod -l a=b"),
        ({"fault": "stop-service", "unit": "x", "kill_mode": "mixed"}, "KillMode=mixed >/etc/"),
        ({"fault": "configure-service", "unit": "x", "settings": {"Nice": "1 2"}}, "'Nice=1 2'"),
        ({"fault": "snap-refresh", "channel": "1.33"}, "microk8s --channel=1.33"),
        ({"fault": "freeze-process", "process": "runtime"}, "pkill -STOP -xo containerd"),
        ({"fault": "delete-pod", "pod": {"selector": "a=b"}, "grace_period": 0}, "-l a=b"),
        ({"fault": "evict", "pod": "web", "grace_period": 3}, '{"gracePeriodSeconds":3}}'),
        ({"fault": "drain", "node": "node2"}, "kubectl drain node2 "),
        ({"fault": "step-clock", "by": 60, "direction": "back"}, "$(date +%s) -60"),
        ({"fault": "write-file", "file": "$CNI_CONF_DIR/a b", "content": "it's"}, "network/a b'"),
        ({"file": {"to": "/a", "content": "EOF\n", "executable": True}}, "EOF_\nchmod +x /a"),
        ({"shell": 'ls "$KUBELET_ROOT"'}, "export KUBELET_ROOT=/var/snap/microk8s/common/"),
        ({"pod": {"name": "a", "replicas": 2}}, "kubectl wait --for=condition=Ready pod a-0 a-1"),
        ({"wait": {"journal": "a b", "unit": "runtime"}}, f"-u {RUNTIME} | grep -P -- 'a b'"),
        ({"wait": {"object": "web", "field": "status.phase"}}, "'jsonpath={.status.phase}'"),
    ],
)
def test_a_step_is_a_command_that_bash_can_read(step, command):
    [only] = typed(step)
    assert command in only.commands
    subprocess.run(["bash", "-n"], input=only.commands, text=True, check=True)


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (
            {"fault": "kill-process", "process": "runtime", "when": {"enters": "(*task).Start"}},
            "kill containerd as it enters (*task).Start",
        ),
        (
            {"fault": "reboot", "when": {"returns": "f", "process": "kubelet", "hit": 2}},
            "reboot the node as kubelet returns from f, at call 2",
        ),
        (
            {"fault": "deny-signals", "pod": "web", "node": "node2"},
            "on node2, confine a process of a pod so that signals do not reach it (pod: pod/web)",
        ),
    ],
)
def test_what_cannot_be_typed_is_said_and_left_to_the_script(step, words):
    [only] = typed(step)
    assert (only.words, only.commands, only.takes_the_script) == (words, "", True)


def test_an_undo_names_its_fault_and_a_repeat_its_first():
    stop, undo = {"fault": "stop-service", "unit": "x"}, {"undo": "all"}
    _, first, again, second = typed(stop, undo, stop, undo)
    assert (first.words, first.commands) == ("undo step 1", "systemctl start x")
    assert (again.words, second.words) == ("repeat step 1", "undo step 3")


def scrubbed(source):
    return scrubbed_python(source, Scrubber(steps=list(literals_of(source))))


def test_a_python_file_loses_its_secrets_and_its_comments_and_is_still_python():
    text = scrubbed(SECRETIVE)
    ast.parse(text)
    hidden = ["LEAK", "k9z", base64.b64encode(b"LEAK5base64").decode()]
    assert [each for each in hidden if each in text] == []
    assert "token = lab.token()\n    connect(token=token, password='redacted" in text


def test_one_with_no_secret_stays_as_it_is():
    source = 'def test_it(lab):  # why\n    token = lab.shell( "ls" )\n'
    assert scrubbed(source) == source


def test_a_run_keeps_the_python_test(project, monkeypatch):
    build_instead(monkeypatch, FakeLab())
    source = 'import pytest\n@pytest.mark.lab\ndef test_it(lab):\n    lab.shell("touch é")\n'
    (project.path / "test_mine.py").write_text(source, "utf-8-sig", newline="\r\n")
    project.runpytest_inprocess()
    [copy] = project.path.glob(f"reports/latest/*/{PYTHON_COPY}")
    assert copy.read_text("utf-8") == source


def test_the_bundle_has_the_python_test_scrubbed_and_nothing_that_is_unused(
    stored_run, rewrite, tmp_path
):
    rewrite('"variant": "revision"', '"variant": "revision", "source": "a/test_mine.py::TestIt"')
    rewrite("failed to resolve runtime path", "failed with LEAK1assigned")
    (stored_run / REVISION / PYTHON_COPY).write_text(SECRETIVE)
    out = tmp_path / "bug"
    assert main(["export", str(stored_run / REVISION), "--out", str(out)]) == 0
    assert "def test_other" in (out / "test_mine.py").read_text()
    assert "failed with redacted" in (out / "issue.md").read_text()
    files = [file for file in out.rglob("*") if file.is_file()]
    assert [file for file in files if b"LEAK" in file.read_bytes()] == []
    assert {file.name for file in out.glob("provisioning/lib/*")} == {"common.sh", "downloads.sh"}
    assert list(out.rglob("console.log")) == []
