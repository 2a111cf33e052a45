"""Add-ons: their snapshots, and the parts of their programs that need no node."""

import importlib
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import grpc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubefault.host.bundled import PROVISIONING
from kubefault.lab.placement import placements
from kubefault.lab.setting_up import layers_of, record_of
from kubefault.scenario.requirements import Requirements
from kubefault.schema import merged
from kubefault.setup.addons import Addons


def program(name):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(PROVISIONING / "addons")
        patch.setattr(sys, "dont_write_bytecode", True)
        return importlib.import_module(name)


wire, provisioner, devices, storage = map(program, ["wire", "provisioner", "devices", "storage"])

CLAIM = {
    "metadata": {
        "namespace": "shop",
        "name": "data",
        "uid": "u-1",
        "annotations": {
            "volume.kubernetes.io/selected-node": "node2",
            "volume.kubernetes.io/storage-provisioner": "storage.lab",
        },
    },
    "spec": {
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": "lab",
        "volumeMode": "Filesystem",
        "resources": {"requests": {"storage": "1Mi"}},
    },
}


def steps_of(**lab):
    [placement] = placements(Requirements.model_validate(lab), {})
    return placement.spec.steps


def identity(*names):
    return record_of(Addons(list(names)), precedes_install=False)


def test_any_spelling_of_the_list_is_one_lab_and_another_list_is_another():
    assert identity("storage", "dns") == identity("dns", "storage", "dns")
    assert len({identity(n).script for n in ("dns", "registry", "storage", "devices")}) == 4


def test_an_addon_is_built_again_only_for_a_change_to_its_own_files(monkeypatch, tmp_path):
    before = identity("dns"), identity("devices")
    (tmp_path / "addons").mkdir()
    for file in filter(Path.is_file, (PROVISIONING / "addons").iterdir()):
        (tmp_path / "addons" / file.name).write_text(file.read_text() + "#" * (file.stem == "wire"))
    monkeypatch.setattr("kubefault.setup.addons.PROVISIONING", tmp_path)
    assert (identity("dns") == before[0], identity("devices") == before[1]) == (True, False)


def test_settings_go_on_top_of_the_addons_snapshot_and_a_plain_lab_has_none():
    layers = layers_of(steps_of(kubelet_flags=["--v=4"], addons="dns"))
    assert [[step.key for step in layer] for layer in layers] == [["addons"], ["kubelet_flags"]]
    assert layers_of(steps_of()) == []


def test_only_the_labs_own_plugins_have_a_caveat():
    assert Addons(["dns", "registry"]).caveats == []
    assert ["lab's own" in text for text in Addons(["storage", "devices"]).caveats] == [True] * 2


def test_all_addons_make_one_sound_script():
    script = Addons(["dns", "registry", "storage", "devices"]).script
    subprocess.run(["bash", "-n"], input=script, text=True, check=True)


def test_an_unknown_addon_is_refused(refusal):
    steps = "steps: [{check: c, always: {shell: w}, for: 1s}]"
    message = refusal(f"kubefault: 1\nsummary: s\nlab: {{addons: [dsn]}}\n{steps}")
    assert message.startswith("case.yaml:3") and "dns" in message


@pytest.mark.parametrize(
    ("fields", "encoded"),
    [
        ({1: 150}, "089601"),
        ({1: True}, "0801"),
        ({2: "é"}, "1202c3a9"),
        ({3: {1: 150}}, "1a03089601"),
        ({16: ["a", ""]}, "82010161 820100"),
        ({1: 2**40}, "08808080808020"),
    ],
)
def test_fields_are_encoded_as_protobuf_does(fields, encoded):
    assert wire.encode(fields) == bytes.fromhex(encoded)


@given(
    st.lists(st.text(max_size=300)), st.dictionaries(st.text(), st.text()), st.integers(0, 2**63)
)
def test_what_is_encoded_is_read_back(texts, mapping, number):
    entries = [{1: key, 2: value} for key, value in mapping.items()]
    message = wire.Message(wire.encode({1: number, 2: texts, 300: {6: entries}, 4: {}}))
    assert (message.texts(2), message.child(300).mapping(6)) == (texts, mapping)
    # An empty message is how CSI tells a block volume from a mounted one.
    assert (message.has(4), message.has(5), message.text(5)) == (True, False, "")


@pytest.fixture
def socket():
    """With a short path, as a socket needs."""

    class Failing:
        def node_stage_volume(self, _):
            raise OSError("no such device")

    services = {"v1beta1.DevicePlugin": devices.Plugin(), "csi.v1.Identity": storage.Identity()}
    with tempfile.TemporaryDirectory() as folder:
        server = wire.serve(services | {"csi.v1.Node": Failing()}, path := Path(folder, "s"))
        yield path
        server.stop(None).wait(30)


def test_the_plugins_answer_over_grpc(socket):
    assert wire.call(socket, "/csi.v1.Identity/GetPluginInfo", {}).text(1) == provisioner.DRIVER
    request = {1: [{1: ["0", "2"]}, {1: ["3"]}]}
    granted = wire.call(socket, "/v1beta1.DevicePlugin/Allocate", request).children(1)
    assert [each.mapping(1) for each in granted] == [{"LAB_DEVICES": "0,2"}, {"LAB_DEVICES": "3"}]
    assert [device.text(1) for device in granted[0].children(3)] == ["/dev/lab0", "/dev/lab2"]


def test_a_failure_reaches_the_caller_with_its_reason(socket):
    with pytest.raises(grpc.RpcError) as caught:
        wire.call(socket, "/csi.v1.Node/NodeStageVolume", {})
    assert caught.value.code() == grpc.StatusCode.INTERNAL
    assert caught.value.details() == "no such device"


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ("64Mi", 2**26),
        ("1G", 10**9),
        ("500k", 500_000),
        ("1e9", 10**9),
        ("1536", 1536),
        ("2500m", 2),
    ],
)
def test_sizes(size, expected):
    assert provisioner.bytes_in(size) == expected


def test_a_claim_gets_a_volume_on_its_node_that_a_file_system_fits_on():
    spec = provisioner.volume_for(CLAIM)["spec"]
    assert spec["claimRef"] == {"namespace": "shop", "name": "data", "uid": "u-1"}
    assert spec["csi"]["volumeAttributes"] == {"bytes": str(2**24)}
    [term] = spec["nodeAffinity"]["required"]["nodeSelectorTerms"]
    assert term["matchExpressions"][0]["values"] == ["node2"]


@pytest.mark.parametrize(
    "change",
    [
        {"metadata": {"annotations": {"volume.kubernetes.io/selected-node": ""}}},
        {"metadata": {"annotations": {"volume.kubernetes.io/storage-provisioner": "other"}}},
        {"metadata": {"deletionTimestamp": "now"}},
        {"spec": {"volumeName": "pvc-u-1"}},
    ],
)
def test_a_claim_that_is_not_due_gets_none(change):
    assert provisioner.volume_for(merged(CLAIM, change)) is None


@pytest.mark.parametrize(
    ("change", "is_deleted"),
    [
        ({}, True),
        ({"status": {"phase": "Bound"}}, False),
        ({"spec": {"persistentVolumeReclaimPolicy": "Retain"}}, False),
        ({"spec": {"csi": {"driver": "other"}}}, False),
    ],
)
def test_only_a_released_volume_of_the_labs_is_deleted(monkeypatch, change, is_deleted):
    asked = []
    monkeypatch.setattr(provisioner, "_ask", lambda *words: asked.append(words) or io.BytesIO())
    released = provisioner.volume_for(CLAIM) | {"status": {"phase": "Released"}}
    provisioner.reclaim(merged(released, change))
    assert asked == [("DELETE", "/api/v1/persistentvolumes/pvc-u-1")] * is_deleted
