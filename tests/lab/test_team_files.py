"""A team's own files on a real node: an image by its name, a custom resource, rounds of steps."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cloud.registry import MANIFEST, registry

from kubefault.guests.conda import kubernetes_binaries
from kubefault.lab.spec import DEFAULT_KUBERNETES

pytestmark = pytest.mark.lab

SCENARIO = """
kubefault: 1
summary: The team's image runs, again and again.
lab: {images: ["quay.io/team/app:1"]}
variants:
  imported: {with: {event: already present}}
  pulled: {with: {event: Successfully pulled}, lab: {addons: registry}}
steps:
  - apply: deploy/
  - wait: {object: {name: widget/one, namespace: team}}
  - wait: {ready: {name: app, namespace: team}}
  - {check: fetched, eventually: {event: <<event>>}, since: start, within: 10s}
  - repeat: 2
    steps:
      - pod: {name: job-<<round>>}
      - {fault: delete-pod, pod: job-<<round>>}
      - {check: deleted, eventually: {gone: job-<<round>>}, within: 1m}
"""
DEPLOY = """
{apiVersion: example.com/v1, kind: Widget, metadata: {name: one, namespace: team}}
---
apiVersion: v1
kind: Pod
metadata: {name: app, namespace: team}
spec: {containers: [{name: app, image: "quay.io/team/app:1", command: [sleep, "999"]}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
{apiVersion: v1, kind: Namespace, metadata: {name: team}}
"""


class OneImage(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        name = path.rpartition("/")[2]
        return super().translate_path(name if name.startswith("sha256:") else "busybox")

    def guess_type(self, path):
        return MANIFEST


@pytest.fixture
def mirror(real_cache, monkeypatch):
    monkeypatch.setenv("KUBEFAULT_CACHE", str(real_cache))
    images = registry(kubernetes_binaries(DEFAULT_KUBERNETES), DEFAULT_KUBERNETES)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(OneImage, directory=images)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("KUBEFAULT_REGISTRY_MIRROR", f"http://127.0.0.1:{server.server_port}")
        yield
        server.shutdown()


@pytest.mark.usefixtures("mirror")
def test_an_image_by_name_a_folder_and_a_repeat(project, run_project):
    project.makefile(".yaml", team=SCENARIO)
    (project.mkdir("deploy") / "all.yaml").write_text(DEPLOY.removeprefix("\n"))
    status, results = run_project("team.yaml")
    assert [(result["variant"], result["verdict"]) for result in results] == [
        ("imported", "held"),
        ("pulled", "held"),
    ]
    assert status == 0
