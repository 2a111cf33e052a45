"""The network namespaces and addresses that an exported script counts as left behind."""

import subprocess
from pathlib import Path

import pytest

from kubefault.report import export

LIBRARY = Path(export.__file__).with_name("shell") / "leftovers.sh"
LIVE, LEFT, GONE = (letter * 64 for letter in "abc")


def shell(script, *arguments):
    command = ["bash", "-uc", f'source "$0"; TARGET=node1; {script}', LIBRARY, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def abandoned(folder):
    ip = "ip() { case $3 in cni-live) echo 7 8 ;; cni-left) echo 8 ;; esac; }"
    left = f"process 8 /kubepods/{LEFT} on node1"
    tasks = f"RUNTIME_LIST='echo {LIVE} {LEFT}'"
    return shell(f'{ip}; {tasks}; abandoned_networks "$1" "$1" "$2"', folder, left)


def test_an_empty_node_has_none(tmp_path):
    assert abandoned(tmp_path) == []


def test_a_namespace_is_left_if_no_live_process_is_in_it(tmp_path):
    for name in ("cni-empty", "cni-left", "cni-live", "not-a-pods"):
        (tmp_path / name).touch()
    assert abandoned(tmp_path) == ["netns cni-empty on node1", "netns cni-left on node1"]


def test_an_address_is_left_if_its_sandbox_is_not_live(tmp_path):
    (network := tmp_path / "lab").mkdir()
    for number, sandbox in enumerate([LIVE, LEFT, GONE]):
        (network / f"10.0.0.{number}").write_text(f"{sandbox}\r\neth0")
    assert abandoned(tmp_path) == ["lease 10.0.0.1 on node1", "lease 10.0.0.2 on node1"]


@pytest.mark.parametrize(("file", "said"), [("calico-kubeconfig", "unknown"), ("lab", "counted")])
def test_calicos_addresses_are_not_taken_for_none(tmp_path, file, said):
    (tmp_path / file).touch()
    stand_ins = 'there() { "$@"; }; unknowable() { echo unknown; }; CNI_CONF_DIR=$1'
    assert shell(f"{stand_ins}; counting_leases echo counted", tmp_path) == [said]
