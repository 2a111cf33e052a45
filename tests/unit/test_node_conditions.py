"""What the shared table cannot say: sentences, refusals, real programs, and the paths of faults."""

import base64
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from agreement.recorded import history_of
from agreement.scripted import run_against
from agreement.world import uid_of
from test_export_agreement import CASES, script_for

from kubefault.errors import StepFailed
from kubefault.faults import FuseMount
from kubefault.faults.base import Target
from kubefault.judge.history import Checked
from kubefault.judge.probes import FileIs, Metric, Mounted
from kubefault.lab.injection import Injection
from kubefault.lab.spec import LabSpec
from kubefault.report.export.bash import command
from kubefault.report.export.names import pod_path_on
from kubefault.scenario.steps import FaultStep

COVER = FuseMount(folder={"pod": "web", "volume": "data", "path": "a $(b)"}, mode="dead")
COVERED = f"/var/lib/kubelet/pods/{uid_of('web')}/volumes/kubernetes.io~empty-dir/data/a $(b)"


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("or too few", "deployment/web has 1 of 2 replicas ready"),
        ("other content does not", "/a on node1 holds '3'"),
        ("a unit fails", "kubelet on node1 is failed"),
        ("but they are two", "kubelet was started 2 times in the window"),
        ("a pod's line", "pod/web (main) logged: hé"),
        ("a misspelt label", "has had the label p"),
        ("a runtime that serves none", "containerd_config: {metrics: {address"),
        ("nor has a misspelt volume", "'data'"),
    ],
)
def test_the_evidence_says_what_was_seen(row, said):
    assert history_of(CASES[row]).of(Checked)[0].evidence.count(said) == 1


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("file: etc/hosts", "is not an absolute path"),
        ("file: {pod: web, volum: data}", "'volume'"),
        ("file: {pod: web, path: ../x}", "is not a path below"),
        ("mounted: {pod: web}, node: node2", "leave `node` out"),
        ("unit: kubelet", "`state` is missing"),
        ("unit: kubelet, state: running", "active"),
        ("unit: kubelet, restarts: -1", "is not a number of restarts"),
        ("unit: kubelet, restarts: {at_least: 0}", "above 0"),
        ("metric: 'a{b=c}'", "labels go in `labels`"),
        ("logs: x, pod: deployment/web", "takes a pod"),
    ],
)
def test_bad_conditions_are_refused(refusal, condition, message):
    check = f"{{check: it, always: {{{condition}}}, for: 1s}}"
    assert message in refusal(f"kubefault: 1\nsummary: x\nsteps: [{check}]")


def answer(script, **variables):
    variables = {"PATH": "/usr/bin:/bin"} | {k: str(v) for k, v in variables.items()}
    ran = subprocess.run(["bash", "-c", script], env=variables, capture_output=True, text=True)
    return ran.returncode, (ran.stdout + ran.stderr).strip()


def test_a_file_that_cannot_be_reached_is_not_absent(tmp_path):
    (loop := tmp_path / "loop").symlink_to("loop")
    assert answer(FileIs.script(), PLACE=loop) == (4, "Too many levels of symbolic links")


def test_a_mount_is_found_through_links(tmp_path):
    (tmp_path / "root").symlink_to("/")
    (tmp_path / "near").symlink_to(f"../{tmp_path.name}/root/proc")
    assert answer(Mounted.script(), PLACE=tmp_path / "near") == (0, "proc")
    assert answer(Mounted.script(), PLACE=tmp_path / "near/sys/../self/fd") == (1, "")


class Kubelet(BaseHTTPRequestHandler):
    def do_GET(self):
        body = f'up{{at="{self.path}"}} 2\n'
        self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())


def test_curl_shows_the_kubeconfigs_certificate(tmp_path):
    key, certificate, config = tmp_path / "key", tmp_path / "certificate", tmp_path / "config"
    made = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a"
    subprocess.run([*made.split(), "-keyout", key, "-out", certificate], check=True)
    data = [base64.b64encode(file.read_bytes()).decode() for file in (certificate, key)]
    config.write_text("user: {{client-certificate-data: {},\n client-key-data: {}}}".format(*data))
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    tls.load_cert_chain(certificate, key)
    tls.verify_mode = ssl.CERT_REQUIRED
    probe = Metric(metric="up", of="probes", labels={"at": "/metrics/probes"})
    with HTTPServer(("127.0.0.1", 0), Kubelet) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        script = probe.script().replace(":10250", f":{server.server_port}")
        assert answer(script, KUBECONFIG=config, **probe.parameters()) == (0, "2")


def injection_on(name):
    node = SimpleNamespace(name=name, layout=LabSpec().layout)
    observer = SimpleNamespace(watch_volumes=lambda: None)
    return Injection(
        FaultStep(fault=COVER), node, observer, history_of(CASES["a file in a volume"]), 0, 0
    )


def test_a_fault_gets_its_pods_path_on_the_pods_node_only():
    assert injection_on("node1")._environment["FOLDER"] == COVERED
    with pytest.raises(StepFailed, match="give the step `node: node1`"):
        injection_on("node2")


@pytest.mark.parametrize(
    ("node", "found"), [("node1", COVERED), ("node2", "/dev/null/no-such-pod")]
)
def test_an_exported_fault_finds_the_path_when_it_runs(node, found, tmp_path, monkeypatch):
    case = CASES["a file in a volume"]
    folder = COVER.environment(Target(LabSpec().layout, str, pod_path_on(node)))["FOLDER"]
    line = command("echo", folder)
    monkeypatch.setattr("kubefault.report.export.script._Writer.phases", lambda *_: [line])
    ran = run_against(case, script_for(history_of(case), ["it"]), [line], tmp_path)
    assert ran.stdout == f"{found}\n"
