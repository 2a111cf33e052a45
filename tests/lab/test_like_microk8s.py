"""labsnap has the habits of MicroK8s that could turn a verdict, and the lab copes with each."""

import base64
import json
import time

import pytest

from kubefault.distros.labsnap import Labsnap
from kubefault.faults import DenySignals
from kubefault.lab import cluster as clusters
from kubefault.lab.cni_tokens import prolong_cni_tokens
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec

pytestmark = pytest.mark.lab(distro="labsnap")

DAY = 24 * 3600
MARK = "/var/snap/labsnap/common/run/containerd/mark"


@pytest.fixture
def snapshot():
    return LabSnapshot(LabSpec(distro="labsnap"))


class Tomorrow:
    @staticmethod
    def time():
        return time.time() + DAY


@pytest.mark.parametrize("is_mended", [True, False], ids=["mended", "as it would be"])
def test_a_restore_a_day_later_is_not_taken_for_a_reboot(snapshot, monkeypatch, is_mended):
    monkeypatch.setattr(clusters, "time", Tomorrow)
    if not is_mended:
        monkeypatch.setattr(Labsnap, "after_clock_step", None)
    with snapshot.restore() as cluster:
        cluster.node().must(f'touch {MARK}; systemctl restart "$RUNTIME_UNIT"', seconds=300)
        assert cluster.node().run(f"test -e {MARK}").ok == is_mended


def test_a_cni_plugins_token_outlasts_the_snapshot(snapshot):
    with snapshot.restore() as cluster:
        node, file = cluster.node(), '"$CNI_CONF_DIR/plugin-kubeconfig"'
        node.must(f'echo "token: $(kubectl create token default --duration 24h)" >{file}')
        prolong_cni_tokens(node, cluster.api, 180 * DAY)
        token = node.must(f"cat {file}").removeprefix("token: ").strip()
        review = {"spec": {"token": token}}
        answer = cluster.api.create("/apis/authentication.k8s.io/v1/tokenreviews", review)
    assert answer["status"]["user"]["username"] == "system:serviceaccount:default:default"
    claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
    assert claims["exp"] > time.time() + 180 * DAY


@pytest.mark.lab(
    distro="labsnap",
    kubelet_config={
        "evictionHard": {"memory.available": "123Mi"},
        "failSwapOn": True,
        "readOnlyPort": 10255,
        "serializeImagePulls": True,
    },
)
def test_the_kubelets_file_wins_over_the_snaps_flags(lab):
    config = json.loads(lab.kubectl("get --raw /api/v1/nodes/node1/proxy/configz"))["kubeletconfig"]
    assert config["evictionHard"] == {"memory.available": "123Mi"}
    assert (config["failSwapOn"], config["serializeImagePulls"]) == (True, True)
    assert config["readOnlyPort"] == 10255


def test_signals_are_denied_to_a_runc_that_has_no_label(lab, node):
    """A snap's own runc is at a path that the system's profile for runc does not cover."""
    node.must("grep -q '^runc ' /sys/kernel/security/apparmor/profiles")
    node.must("cp /usr/sbin/runc /usr/local/sbin/")
    web = lab.pod("web")
    lab.inject(DenySignals(pod="web", peer="runtime"))
    lab.kubectl("delete pod web --grace-period=1 --wait=false")
    lab.wait({"journal": 'DENIED.*comm="runc".*peer="unconfined"', "unit": "kernel"})
    assert lab.check("unkillable", always=web.copies(is_=1), seconds=5)
