"""Images that a lab names, pulled from a registry on loopback."""

import hashlib
import json
import logging
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from kubefault.errors import LabError
from kubefault.guests.image_names import image_named
from kubefault.search.draft import Draft
from kubefault.setup.contents import Images

HEAD = "kubefault: 1\nsummary: s\nsteps: [{check: up, always: {shell: w}, for: 1s}]\n"
MANIFEST = "application/vnd.docker.distribution.manifest.v2+json"
SUM = "sha256:" + "0" * 64


def digest_of(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        registry, url = self.server, urlsplit(self.path)
        registry.asked.append(self.path)
        query = parse_qs(url.query)
        if url.path == "/token":
            is_right = query == {"service": ["a, b"], "scope": ["repository:library/app:pull"]}
            self.answer(200 if is_right else 400, b'{"token": "t"}')
        elif url.path.startswith("/store/"):
            self.answer(200, registry.files[url.path.removeprefix("/store/")])
        elif self.headers["Authorization"] != "Bearer t":
            challenge = f'Bearer realm="{registry.url}/token",service="a, b"'
            self.answer(401, **{"WWW-Authenticate": challenge})
        elif (name := url.path.rpartition("/")[2]) not in registry.files:
            self.answer(404)
        elif "/blobs/" in url.path:
            self.answer(307, Location=f"/store/{name}")
        else:
            self.answer(200 if MANIFEST in self.headers["Accept"] else 406, registry.files[name])

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Registry(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.files, self.asked = f"http://127.0.0.1:{self.server_port}", {}, []

    def put(self, data):
        content = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.files[digest_of(content)] = content
        return {"digest": digest_of(content), "size": len(content)}

    def image(self, architecture):
        platform = {"os": "linux", "architecture": architecture}
        parts = {"config": self.put(platform), "layers": [self.put(architecture.encode())] * 2}
        return self.put({"mediaType": MANIFEST, **parts}) | {"platform": platform}

    def tag(self, *architectures):
        images = list(map(self.image, architectures))
        top = self.put({"manifests": images}) if images[1:] else images[0]
        self.files["1"] = self.files[top["digest"]]
        return top["digest"]


@pytest.fixture
def registry(monkeypatch):
    with Registry() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("KUBEFAULT_REGISTRY_MIRROR", server.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("KUBEFAULT_PROXY", raising=False)
        yield server
        server.shutdown()


def pull(name="app:1"):
    [archive] = Images([name]).inputs().values()
    with tarfile.open(archive) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def names_in(files):
    listed = json.loads(files["index.json"])["manifests"]
    return [each["annotations"]["io.containerd.image.name"] for each in listed]


@pytest.mark.parametrize(
    ("written", "whole"),
    [
        ("nginx:1.27", "docker.io/library/nginx:1.27"),
        ("team/app:v1", "docker.io/team/app:v1"),
        ("localhost:5000/app:1", "localhost:5000/app:1"),
        (f"ghcr.io/a/b:1@{SUM}", f"ghcr.io/a/b@{SUM}"),
        *((path, "None") for path in ("nginx", "images/app", "app.tar", "app:1.tar", "./app:1")),
    ],
)
def test_a_name_is_completed_and_a_path_is_no_name(written, whole):
    assert str(image_named(written)) == whole


def test_a_mistyped_path_is_refused(refusal):
    message = refusal(HEAD + "lab: {images: [nginx]}")
    assert message.startswith("case.yaml:4: there is no file nginx; an image's name needs its tag")


def test_a_name_is_pulled_once_and_not_until_it_is_needed(registry, load_text, tmp_path):
    registry.tag("amd64")
    (tmp_path / "own.tar").touch()
    scenario = load_text(HEAD + "lab: {images: [app:1, own.tar]}")[None]
    assert load_text(Draft.of(scenario).text)[None] == scenario
    images = scenario.lab.images
    assert (images.summary, registry.asked) == (["app:1", "own.tar"], [])
    assert list(images.inputs()) == ["000/app_1.tar", "001/own.tar"]
    assert registry.asked[0] == "/v2/library/app/manifests/1?ns=docker.io"
    registry.asked.clear()
    assert (names_in(pull()), registry.asked) == (["docker.io/library/app:1"], [])


def test_the_archive_has_the_guests_image_whole(registry, monkeypatch, caplog):
    monkeypatch.setattr("kubefault.guests.pulled_images._REPORT_SECONDS", 0)
    caplog.set_level(logging.INFO, "kubefault")
    top = registry.tag("arm64", "amd64")
    files = pull(f"app@{top}")
    assert names_in(files) == [f"docker.io/library/app@{top}"]
    blobs = {name: content for name, content in files.items() if name.startswith("blobs/")}
    assert all(name == f"blobs/{digest_of(c).replace(':', '/')}" for name, c in blobs.items())
    [target] = json.loads(files["index.json"])["manifests"]
    assert (target["digest"], target["mediaType"]) == (registry.image("amd64")["digest"], MANIFEST)
    [saved] = json.loads(files["manifest.json"])
    assert ([files[layer] for layer in saved["Layers"]], len(blobs)) == ([b"amd64"] * 2, 3)
    assert "0 of 0 MB" in caplog.text


@pytest.mark.parametrize(
    ("architectures", "changes", "message"),
    [
        (["arm64"], {}, "it is for linux/arm64, and the guest is linux/amd64"),
        (["arm64", "s390x"], {}, "it is for linux/arm64, linux/s390x, and"),
        (["amd64"], {digest_of(b"amd64"): b"other"}, "has the digest"),
        (["amd64"], {digest_of(b"amd64"): b"too long"}, "is longer than 5 bytes"),
        (["amd64"], {"1": b"<html>"}, "is not an OCI or Docker image"),
        (["amd64"], {"1": b'{"schemaVersion": 1}'}, "neither OCI's nor Docker's schema 2"),
        (["amd64"], {"1": b'{"config": {"digest": "../a", "size": 1}}'}, "is not an OCI"),
    ],
)
def test_a_bad_image_is_refused_and_not_kept(registry, cache, architectures, changes, message):
    registry.tag(*architectures)
    registry.files |= changes
    with pytest.raises(LabError, match=message):
        pull()
    assert not list(cache.rglob("*.tar"))


def test_a_pinned_manifest_is_verified(registry):
    registry.files[SUM] = registry.files[registry.tag("amd64")]
    with pytest.raises(LabError, match=f"not {SUM}"):
        pull(f"app@{SUM}")


def test_an_unknown_tag_says_what_to_check(registry):
    with pytest.raises(LabError, match=r"library/app:2 .* 404 Not Found; check its name and tag"):
        pull("app:2")


def test_a_registry_that_is_down_is_named_and_a_proxy_is_used(registry, monkeypatch):
    registry.tag("amd64")
    with Registry() as gone:
        monkeypatch.setenv("KUBEFAULT_REGISTRY_MIRROR", gone.url)
    with pytest.raises(LabError, match=f"(?s)from {gone.url}.*Offline, name an archive"):
        pull()
    monkeypatch.setenv("KUBEFAULT_PROXY", registry.url)
    assert names_in(pull()) == ["docker.io/library/app:1"]
    assert registry.asked[0].startswith(gone.url)
