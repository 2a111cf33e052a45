"""A scenario says where it can run, and the user chooses within that."""

import sys

import pytest

from kubefault.errors import LabError
from kubefault.guests import debian
from kubefault.guests.conda import choose_version
from kubefault.lab.placement import placements
from kubefault.lab.spec import DEFAULT_KUBERNETES, LabSpec
from kubefault.scenario.model import Reproduces
from kubefault.scenario.requirements import Requirements

RELEASES = ["1.32.10", "1.9.11", "1.30.2", "1.32.3", "1.29.0", "1.34.1"]


def place(lab, **asked):
    (placement,) = placements(Requirements.model_validate(lab), asked)
    return placement


def test_with_nothing_said_the_lab_is_the_default():
    assert place({}).spec == LabSpec()


def test_on_macos_the_default_is_ubuntu_under_vagrant(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert place({}).spec == LabSpec(provider="vagrant", os="ubuntu-24.04")


@pytest.mark.parametrize(
    ("lab", "asked", "distro"),
    [
        (["labsnap", "kubeadm"], {}, "labsnap"),
        (["labsnap", "kubeadm"], {"distro": "kubeadm"}, "kubeadm"),
        ([], {"distro": "labsnap"}, "labsnap"),
        ("labsnap", {"distro": "microk8s"}, "microk8s"),
    ],
)
def test_the_first_listed_is_the_default_and_the_user_may_pick_another(lab, asked, distro):
    placement = place({"distro": lab}, **asked)
    assert (placement.spec.distro, placement.obstacle) == (distro, "")


@pytest.mark.parametrize(
    ("lab", "asked", "obstacle"),
    [
        ({"distro": "labsnap"}, {"distro": "kubeadm"}, "needs distro labsnap, not kubeadm"),
        ({"distro": "microk8s"}, {"distro": "labsnap"}, "needs distro microk8s, not labsnap"),
        ({"provider": "vagrant"}, {"provider": "qemu"}, "needs provider vagrant, not qemu"),
        ({"os": ["debian-12", "debian-13"]}, {"os": "ubuntu-22.04"}, "debian-12 or debian-13"),
        ({"kubernetes": ">=1.30"}, {"kubernetes": "1.29"}, "needs kubernetes >=1.30, not 1.29"),
        ({"shim_path": "revision"}, {}, "shim_path needs a lab with snap, not kubeadm"),
        ({"shim_path": "shipped"}, {"distro": "labsnap"}, "a published snap, not labsnap"),
        (
            {"kubeadm_config": {"clusterName": "a"}},
            {"distro": "labsnap"},
            "with kubeadm, not labsnap",
        ),
        ({"runtime": ">=2.0"}, {"runtime": "1.7"}, "needs containerd >=2.0, not containerd 1.7"),
        ({"oci_runtime": "crun"}, {"oci_runtime": "runc"}, "needs oci_runtime crun, not runc"),
        ({"runtime": "2.1"}, {"distro": "microk8s"}, "microk8s brings its own"),
    ],
)
def test_a_choice_outside_the_scenarios_limits_is_an_obstacle(lab, asked, obstacle):
    assert obstacle in place(lab, **asked).obstacle


@pytest.mark.parametrize(
    ("distro", "lab", "changed_to"),
    [
        ("microk8s", {}, []),
        ("microk8s", {"shim_path": "shipped"}, []),
        ("microk8s", {"shim_path": "current"}, ["current"]),
        ("labsnap", {"shim_path": "current"}, []),
        ("labsnap", {"shim_path": "revision"}, ["revision"]),
    ],
)
def test_a_snaps_path_is_changed_only_on_request(distro, lab, changed_to):
    placement = place(lab, distro=distro)
    assert ([step.root for step in placement.spec.steps], placement.obstacle) == (changed_to, "")


@pytest.mark.parametrize(
    ("versions", "inside", "outside"),
    [
        ("1.30", "1.30.14", "1.3.0"),
        ("v1.30.2", "1.30.2", "1.30.20"),
        ("1.29..1.31", "1.31.9", "1.32.0"),
        ("1.29.4 .. 1.31", "1.29.4", "1.29.3"),
        (">=1.30, <1.33", "1.32.10", "1.33.0"),
        (">1.9", "1.10.0", "1.9.11"),
        (["1.28", ">=1.32"], "1.28.1", "1.30.0"),
    ],
)
def test_version_ranges_compare_numbers(versions, inside, outside):
    assert not place({"kubernetes": versions}, kubernetes=inside).obstacle
    assert place({"kubernetes": versions}, kubernetes=outside).obstacle


@pytest.mark.parametrize(
    ("versions", "asked", "chosen"),
    [
        (">=1.20", "", DEFAULT_KUBERNETES),
        (["1.29.3", "1.31"], "", "1.29.3"),
        ("1.27..1.29", "", "1.27"),
        (["1.29.3", "1.31.2"], "1.31", "1.31.2"),
    ],
)
def test_the_version_is_chosen_inside_the_range(versions, asked, chosen):
    assert place({"kubernetes": versions}, kubernetes=asked).spec.kubernetes == chosen


@pytest.mark.parametrize("versions", ["<1.30", "<=1.30", ">1.32", ">=1.32.5"])
def test_a_range_that_leaves_out_the_default_still_runs_without_flags(versions):
    assert place({"kubernetes": versions}).obstacle == ""


def test_each_version_asked_for_gets_a_placement_of_its_own():
    old, new = placements(Requirements(kubernetes=">=1.30"), {"kubernetes": "1.29,1.31"})
    assert (old.spec.kubernetes, bool(old.obstacle)) == ("1.29", True)
    assert (new.spec.kubernetes, bool(new.obstacle)) == ("1.31", False)


@pytest.mark.parametrize(
    "flags", ["--v=4 --fail=false", ["--v=4", "--fail=false"], {"v": 4, "--fail": False}]
)
def test_kubelet_flags_may_be_text_a_list_or_a_mapping(flags):
    settings = place({"kubelet_flags": flags}).spec.departures
    assert settings == {"kubelet_flags": ["--v=4", "--fail=false"]}


@pytest.mark.parametrize(
    ("versions", "asked", "chosen"),
    [
        ([], "", ""),
        ([], "2.1", "2.1"),
        (">=1.6", "", "1.7"),
        (">=2.0", "", "2.1"),
        ("<1.7", "", "1.6"),
        (["1.7.24", "2.1.9"], "2.1", "2.1.9"),
    ],
)
def test_the_runtime_is_the_guests_own_unless_one_is_chosen(versions, asked, chosen):
    placement = place({"runtime": versions}, runtime=asked)
    assert (placement.spec.runtime_version, placement.obstacle) == (chosen, "")


@pytest.mark.parametrize(
    ("limits", "applies"),
    [
        ({}, True),
        ({"kubernetes": "<1.33", "runtime": "1.7"}, True),
        ({"kubernetes": "<1.33", "runtime": ">=2.0"}, False),
        ({"distro": "labsnap"}, True),
        ({"os": "debian-12"}, False),
    ],
)
def test_a_known_bug_applies_only_where_all_its_limits_are_met(limits, applies):
    lab = {"os": "debian-13", "distro": "microk8s", "kubernetes": "1.32.3", "runtime": "1.7.24"}
    assert Reproduces(checks="up", **limits).applies_to(lab) is applies


@pytest.mark.parametrize(("wanted", "chosen"), [("1.32.3", "1.32.3"), ("1.32", "1.32.10")])
def test_a_bare_minor_means_its_newest_release(wanted, chosen):
    assert choose_version(wanted, RELEASES) == chosen


@pytest.mark.parametrize(
    ("wanted", "nearest"),
    [
        ("1.31", "1.29.0, 1.30.2, 1.32.3, 1.32.10"),
        ("1.32.1", "1.29.0, 1.30.2, 1.32.3, 1.32.10"),
        ("1.3", "1.9.11, 1.29.0"),
        ("2.0", "1.32.10, 1.34.1"),
    ],
)
def test_a_version_that_is_not_published_is_refused_with_the_nearest(wanted, nearest):
    with pytest.raises(LabError, match=f"no Kubernetes {wanted}; the nearest are {nearest}$"):
        choose_version(wanted, RELEASES)


@pytest.mark.parametrize(
    ("lab", "asked", "system"),
    [
        ({}, {}, "debian-13"),
        ({}, {"provider": "vagrant"}, "ubuntu-24.04"),
        ({"distro": "labsnap"}, {"distro": "microk8s"}, "ubuntu-24.04"),
        ({}, {"provider": "vagrant", "os": "debian-13"}, "debian-13"),
        ({"os": ["debian-12", "ubuntu-22.04"]}, {"provider": "vagrant"}, "ubuntu-22.04"),
        ({"os": "debian-12"}, {"provider": "vagrant"}, "debian-12"),
        ({}, {"image": "a.img"}, "image"),
        ({"os": "debian-12"}, {"image": "a.img", "os": "debian-12"}, "debian-12"),
    ],
)
def test_the_default_system_suits_the_lab(lab, asked, system):
    [placement] = placements(Requirements(**lab), asked)
    assert (placement.spec.os, placement.obstacle) == (system, "")


def test_a_host_that_cannot_build_a_guest_gets_ubuntu(monkeypatch):
    monkeypatch.setattr(debian, "build_obstacle", lambda: "no user namespaces")
    assert place({}).spec.os == "ubuntu-24.04"
