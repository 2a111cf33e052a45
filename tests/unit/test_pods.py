"""The busybox pod, and manifests for older versions."""

from copy import deepcopy

import pytest

from kubefault.lab.pods import IMAGE, for_version, pod_manifest

ANNOTATION = "container.apparmor.security.beta.kubernetes.io"


def confined(kind, **more):
    return {"securityContext": {"appArmorProfile": {"type": kind, **more}}}


def test_dollars_in_the_script_are_hidden_from_the_kubelet():
    (container,) = pod_manifest("web", "echo $$ $(date)")["spec"]["containers"]
    assert container["command"] == ["sh", "-c", "echo $$$$ $$(date)"]


def test_spec_and_container_are_merged_into_the_defaults():
    spec = pod_manifest("web", "w", "node2", {"nodeSelector": {"a": "b"}}, {"tty": True})["spec"]
    assert spec["nodeSelector"] == {"kubernetes.io/hostname": "node2", "a": "b"}
    assert spec["containers"][0].items() >= {"name": "main", "tty": True}.items()


SIDE = {"name": "side", "image": "busybox:stable"}


def containers(*listed, run="exec sleep 86400", **container):
    return pod_manifest("web", run, None, {"containers": list(listed)}, container)["spec"][
        "containers"
    ]


def test_listed_containers_follow_the_main_one():
    main, side = containers(SIDE, run="w", tty=True)
    assert (main["name"], main["command"], main["tty"], side) == (
        "main",
        ["sh", "-c", "w"],
        True,
        SIDE,
    )


def test_a_listed_main_is_merged_in_where_it_stands():
    own = {"name": "main", "command": ["sleep", "9"], "env": [{"name": "B"}]}
    side, main = containers(SIDE, own, env=[{"name": "A"}])
    assert (side, main["command"], main["image"]) == (SIDE, ["sleep", "9"], IMAGE)
    assert main["env"] == [{"name": "A"}, {"name": "B"}]
    assert main["volumeMounts"] == [{"name": "data", "mountPath": "/data"}]


def test_a_listed_main_with_another_image_runs_its_entrypoint_unless_told_otherwise():
    nginx = {"name": "main", "image": "nginx"}
    assert "command" not in containers(nginx)[0]
    assert containers(nginx, run="w")[0]["command"] == ["sh", "-c", "w"]
    assert containers(SIDE | {"name": "main"})[0]["command"] == ["sh", "-c", "exec sleep 86400"]


@pytest.mark.parametrize(
    ("path", "names"), [("/more", ["data", "own"]), ("/data", ["own"]), ("/data/", ["own"])]
)
def test_data_stays_mounted_unless_another_volume_takes_its_place(path, names):
    [main] = containers(volumeMounts=[{"name": "own", "mountPath": path}])
    assert [mount["name"] for mount in main["volumeMounts"]] == names


@pytest.mark.parametrize(
    ("name", "added"), [("data", []), ("other", [{"name": "data", "emptyDir": {}}])]
)
def test_there_is_always_one_data_volume(name, added):
    own = {"name": name, "hostPath": {"path": "/srv"}}
    assert pod_manifest("web", "w", spec={"volumes": [own]})["spec"]["volumes"] == [own, *added]


@pytest.mark.parametrize(
    ("profile", "annotated"),
    [
        (confined("RuntimeDefault"), "runtime/default"),
        (confined("Unconfined"), "unconfined"),
        (confined("Localhost", localhostProfile="strict"), "localhost/strict"),
    ],
)
def test_before_1_30_a_profile_becomes_an_annotation(profile, annotated):
    manifest = pod_manifest("web", "w", container=profile)
    original = deepcopy(manifest)
    old = for_version(manifest, "1.29.9")
    assert old["metadata"]["annotations"] == {f"{ANNOTATION}/main": annotated}
    assert "appArmorProfile" not in str(old)
    assert manifest == original


@pytest.mark.parametrize("version", ["1.30", "1.30.0", "1.32.3"])
def test_from_1_30_a_profile_stays_a_field(version):
    manifest = pod_manifest("web", "w", spec=confined("Unconfined"))
    assert for_version(manifest, version) == manifest


def test_in_a_template_the_pods_profile_goes_to_containers_without_their_own():
    spec = confined("RuntimeDefault") | {
        "initContainers": [{"name": "first"}],
        "containers": [{"name": "main", **confined("Unconfined")}],
    }
    old = for_version({"kind": "DaemonSet", "spec": {"template": {"spec": spec}}}, "1.29.0")
    assert old["spec"]["template"]["metadata"]["annotations"] == {
        f"{ANNOTATION}/first": "runtime/default",
        f"{ANNOTATION}/main": "unconfined",
    }


@pytest.mark.parametrize("rest", [{}, {"spec": {"ports": []}}, {"spec": {"template": "text"}}])
def test_objects_without_pods_are_left_alone(rest):
    manifest = {"kind": "Thing", "metadata": {"name": "a"}, **rest}
    assert for_version(manifest, "1.29.0") == manifest
