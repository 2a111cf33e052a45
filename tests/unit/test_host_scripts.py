"""`./dev` and the nightly runner's script, on made-up hosts whose programs do nothing."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
QEMU_LAB = ["qemu-system-x86_64", "qemu-img", "setpriv", "ssh-keygen"]


@pytest.fixture
def run_on_a_host(tmp_path):
    """`programs` are the bodies of scripts, by name. Beside them, PATH has only text tools."""

    def run(script, programs, *arguments, **variables):
        (folder := tmp_path / "bin").mkdir()
        for name in ("cat", "cmp", "dirname", "head", "sort", "tail", "tr"):
            (folder / name).symlink_to(shutil.which(name))
        for name, body in programs.items():
            (folder / name).write_text(f"#!/bin/sh\n{body}\n")
            (folder / name).chmod(0o755)
        command = [shutil.which("bash"), script, *arguments]
        env = {"PATH": str(folder), **variables}
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)

    return run


@pytest.fixture
def dev_on(run_on_a_host, tmp_path):
    """In a checkout whose environment is ready, and blind to this machine's sbin folders."""
    (tmp_path / "dev").write_text((ROOT / "dev").read_text().replace(":/usr/sbin:/sbin", ""))
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/python").touch(0o755)
    (tmp_path / ".venv/installed-from").write_text(f"{tmp_path}\n")

    def run(system, machine, installed):
        uname = f'if [ "$1" = -s ]; then echo {system}; else echo {machine}; fi'
        programs = dict.fromkeys([*installed, "env", "sudo"], "") | {"uname": uname}
        return run_on_a_host(tmp_path / "dev", programs | {"work": "echo worked"}, "work")

    return run


@pytest.mark.parametrize(
    ("installed", "asked_for"),
    [
        ([], ["Vagrant", "VirtualBox"]),
        (["vagrant"], ["VirtualBox"]),
        (["vagrant", "VBoxManage"], []),
    ],
)
def test_macos_is_asked_for_vagrant_and_virtualbox_alone(dev_on, installed, asked_for):
    done = dev_on("Darwin", "arm64", installed)
    assert done.stdout == "worked\n"
    assert done.stderr.splitlines() == [
        f"dev: a lab on this host needs {name}; install it" for name in asked_for
    ]


@pytest.mark.parametrize(
    ("machine", "packages"),
    [("x86_64", "ca-certificates mmdebstrap e2fsprogs uidmap gpg"), ("aarch64", "ca-certificates")],
)
def test_debian_gets_the_tools_that_build_a_guest_only_where_they_can(dev_on, machine, packages):
    done = dev_on("Linux", machine, [*QEMU_LAB, "apt-get"])
    assert done.stderr == f"dev: installing system packages: {packages}\n"


def test_another_linux_is_asked_only_for_what_boots_a_cloud_image(dev_on):
    done = dev_on("Linux", "x86_64", QEMU_LAB[1:])
    assert done.returncode == 1
    assert done.stderr.endswith("equivalent of: qemu-system-x86\n")


@pytest.fixture
def prepare_runner(run_on_a_host):
    def run(kind, root_gigabytes):
        programs = {
            "sudo": '[ "$1" != tee ] || cat; echo "sudo $*"',
            "df": f"printf 'Avail\\n %sG\\n 66G\\n' {root_gigabytes}",
        }
        variables = {"RUNNER_ENVIRONMENT": kind, "USER": "runner", "KUBEFAULT_CACHE": "cache"}
        return run_on_a_host(ROOT / "tools/prepare-runner.sh", programs, **variables)

    return run


@pytest.mark.parametrize(("gigabytes", "deletes"), [(18, True), (109, False)])
def test_a_runner_loses_its_toolchains_only_if_it_lacks_room(prepare_runner, gigabytes, deletes):
    done = prepare_runner("github-hosted", gigabytes)
    assert (done.returncode, "sudo rm" in done.stdout) == (0, deletes)


def test_a_runner_that_somebody_keeps_is_left_alone(prepare_runner):
    done = prepare_runner("self-hosted", 18)
    assert (done.returncode, done.stdout) == (1, "")
