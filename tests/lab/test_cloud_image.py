"""The path that Ubuntu takes under QEMU, with everything that it fetches served from loopback."""

import pytest
from cloud.server import serving

from kubefault.lab.spec import DEFAULT_KUBERNETES

pytestmark = pytest.mark.lab

SCENARIO = """
kubefault: 1
summary: A node that was set up from packages is like any other.
steps:
  - pod: {name: web}
  - fault: restart-service
    unit: runtime
  - check: undisturbed
    always: {same_containers: web}
    for: 5s
  - check: from-packages
    eventually:
      all:
        - {shell: "apt-mark showhold | xargs", is: kubeadm kubectl kubelet}
        - {shell: "! test -e /opt/kubefault"}
    within: 60s
  - check: no-leftovers
    eventually: {leftovers: none}
    within: 30s
"""


def test_kubeadm_from_packages_on_a_cloud_image(project, run_project, monkeypatch):
    project.makefile(".yaml", packages=SCENARIO)
    with serving(DEFAULT_KUBERNETES) as mirror:
        monkeypatch.setenv("KUBEFAULT_DOWNLOADS", mirror)
        monkeypatch.setenv("KUBEFAULT_REGISTRY_MIRROR", mirror)
        status, [result] = run_project(f"--lab-image={mirror}/images/debian.img")
    assert (status, result["verdict"]) == (0, "held")
    assert (result["lab"]["os"], result["lab"]["kubernetes"]) == ("debian-13", DEFAULT_KUBERNETES)
