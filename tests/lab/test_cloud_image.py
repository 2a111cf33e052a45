"""The path that Ubuntu takes under QEMU, with everything that it fetches served from loopback."""

import pytest
from cloud.server import serving

from kubefault.host.bundled import SCENARIOS
from kubefault.lab.spec import DEFAULT_KUBERNETES

pytestmark = pytest.mark.lab

SCENARIO = """
kubefault: 1
summary: A node that was set up from downloads is like any other.
steps:
  - pod: {name: web}
  - fault: restart-service
    unit: runtime
  - check: undisturbed
    always: {same_containers: web}
    for: 5s
  - check: kernel-arguments
    eventually: {shell: cat /proc/cmdline, matches: console=ttyS0 .* kubefault.test=1}
    within: 30s
  - check: nothing-acts-unasked
    eventually:
      all:
        - {shell: systemctl is-active systemd-resolved, is: active}
        - {shell: systemctl is-active unattended-upgrades, is: active}
        - {shell: systemctl show --value -p ActiveState systemd-timesyncd, is: inactive}
        - {shell: snap refresh --time, matches: "hold: forever"}
    within: 60s
  - check: no-leftovers
    eventually: {leftovers: none}
    within: 30s
"""


@pytest.fixture
def run_on_the_image(project, run_project, monkeypatch):
    project.makefile(".yml", node="kernel_args: kubefault.test=1")
    with serving(DEFAULT_KUBERNETES) as mirror:
        monkeypatch.setenv("KUBEFAULT_DOWNLOADS", mirror)
        monkeypatch.setenv("KUBEFAULT_REGISTRY_MIRROR", mirror)
        flags = [f"--lab-image={mirror}/images/debian.img", "--lab-setup=node.yml"]
        yield lambda scenario: run_project(project.makefile(".yaml", scenario=scenario), *flags)


def test_kubeadm_from_downloads(run_on_the_image):
    status, [result] = run_on_the_image(SCENARIO)
    assert (status, result["verdict"]) == (0, "held"), result["reason"]
    assert (result["lab"]["os"], result["lab"]["kubernetes"]) == ("debian-13", DEFAULT_KUBERNETES)


def test_a_drop_in_that_the_image_ships_is_not_in_the_control(run_on_the_image):
    scenario = (SCENARIOS / "upstream/logind-drop-in-wins.yaml").read_text()
    status, [result] = run_on_the_image(scenario)
    assert (status, result["outcome"]) == (0, "reproduced"), result["reason"]
