"""The base guest: Debian with a container runtime and no Kubernetes. It needs no root."""

import os
import platform
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kubefault.errors import LabError
from kubefault.guests.keyring import debian_mirror, keyring_for
from kubefault.guests.systems import ARCHITECTURE
from kubefault.host import programs
from kubefault.host.archive import packed
from kubefault.host.cache import cached, entry_for
from kubefault.host.download import Download, ensure_reachable
from kubefault.host.resources import GB
from kubefault.progress import stage

SUITES = {"debian-13": "trixie", "debian-12": "bookworm"}

_GUEST_FILES = Path(__file__).with_name("guest")
PACKAGES = f"""
    apparmor bindfs busybox-static conntrack containerd containernetworking-plugins curl dbus
    etcd-server fuse3 iproute2 iptables kexec-tools kmod
    linux-image-cloud-{ARCHITECTURE.debian} openssh-server openssl
    procps runc snapd strace sudo systemd systemd-sysv udev
""".split()

_KERNEL_ARGS = "root=/dev/vda rw console=ttyS0 quiet net.ifnames=0 mitigations=off"
# Emulation keeps poor time at boot, clears memory slowly, and translates code again if it moves.
# It also takes longer to wake a thread than Go's runtime sleeps, so timers fire only on a tick.
_EMULATED_KERNEL_ARGS = (
    "no_timer_check tsc=reliable cryptomgr.notests init_on_alloc=0 transparent_hugepage=madvise "
    "norandmaps highres=off"
)


@dataclass(frozen=True)
class BaseGuest:
    folder: Path

    @property
    def disk(self) -> Path:
        return self.folder / "disk.raw"

    @property
    def kernel(self) -> Path:
        return self.folder / "vmlinuz"

    @property
    def initrd(self) -> Path:
        return self.folder / "initrd.img"

    @property
    def key(self) -> Path:
        return self.folder / "id_ed25519"

    @property
    def host_key(self) -> Path:
        return self.folder / "host_key.pub"

    def layer(self, name: str) -> Path:
        """A container image layer made of the guest's own programs."""
        return self.folder / f"{name}.tar"


def base_guest(os_name: str) -> BaseGuest:
    return BaseGuest(debian_system(os_name, SUITES[os_name], PACKAGES, _GUEST_FILES / "root"))


def has_base_guest(os_name: str) -> bool:
    return entry_for(os_name, _inputs(SUITES[os_name], PACKAGES, _GUEST_FILES / "root")).exists()


def debian_system(name: str, suite: str, packages: Sequence[str], files: Path) -> Path:
    """A folder with `disk.raw`, and what the `prepare.sh` among `files` has left in /export."""

    def build(folder: Path) -> None:
        ensure_buildable(suite)
        with stage(f"building the {name} guest"):
            guest = BaseGuest(folder)
            programs.new_ssh_key(guest.key)
            _bootstrap(suite, packages, files, guest.key, folder / "root.tar")
            _make_disk(folder / "root.tar")

    return cached(name, _inputs(suite, packages, files), build, room=3 * GB)


def ensure_buildable(suite: str) -> None:
    if obstacle := build_obstacle():
        raise LabError(f"{obstacle}\n--lab-os=ubuntu-24.04 boots a cloud image instead.")
    instead = "set KUBEFAULT_DEBIAN_MIRROR, or KUBEFAULT_CACHE to a copy of a filled cache"
    index = f"{debian_mirror()}/dists/{suite}/InRelease"
    ensure_reachable([Download("Debian's packages", index, instead)])


def kernel_command_line(accelerator: str, extra: Sequence[str]) -> str:
    tuning = [_EMULATED_KERNEL_ARGS] if accelerator == "tcg" else []
    return " ".join([_KERNEL_ARGS, *tuning, *extra])


@cache
def build_obstacle() -> str:
    """Why this host cannot build a guest, or nothing if it can."""
    try:
        _check_host()
    except LabError as error:
        return str(error)
    return ""


def _inputs(suite: str, packages: Sequence[str], files: Path) -> list[str | Path]:
    return [suite, *packages, files, _GUEST_FILES / "make-disk.sh"]


def _check_host() -> None:
    if (platform.system(), platform.machine()) != ("Linux", ARCHITECTURE.kernel):
        raise LabError("a Debian guest can only be built on x86-64 Linux")
    for program in ("mmdebstrap", "mke2fs", "ssh-keygen"):
        programs.find(program)
    if os.geteuid() != 0:
        try:
            programs.run("mmdebstrap", "--unshare-helper", "true", cwd=Path("/"))
        except LabError as error:
            raise LabError(
                "building a guest without root needs user namespaces: the package uidmap, and a "
                f"range for your user in /etc/subuid and /etc/subgid. {error}"
            ) from error


def _make_disk(tarball: Path) -> None:
    # Only mmdebstrap may make a user namespace on Ubuntu 24.04, so the disk is made inside its
    # own. Users in there cannot enter the cache: the data goes through stdin and stdout.
    results = tarball.with_name("results.tar")
    script = (_GUEST_FILES / "make-disk.sh").read_text()
    helper = [] if os.geteuid() == 0 else ["mmdebstrap", "--unshare-helper"]
    with tarball.open("rb") as stdin, results.open("wb") as stdout:
        programs.run(
            *helper, "sh", "-c", script, stdin=stdin, stdout=stdout, seconds=900, cwd=Path("/")
        )
    programs.run("tar", "--no-same-owner", "-xf", results, "-C", tarball.parent, seconds=600)
    tarball.unlink()
    results.unlink()


def _bootstrap(suite: str, packages: Sequence[str], files: Path, key: Path, tarball: Path) -> None:
    keyring = keyring_for(suite)
    with tempfile.TemporaryDirectory(prefix="kubefault-", dir="/var/tmp") as name:
        # apt runs under other user IDs, so what it reads must be open to all.
        inputs = Path(name)
        shutil.copyfile(keyring, inputs / "debian.gpg")
        shutil.copyfile(f"{key}.pub", inputs / "key.pub")
        with packed({".": files}) as archive:
            (inputs / "files.tar").write_bytes(archive.read())
        for path in (inputs, *inputs.iterdir()):
            path.chmod(0o755)
        with tarball.open("wb") as stdout:
            programs.run(
                "mmdebstrap",
                f"--mode={'root' if os.geteuid() == 0 else 'unshare'}",
                "--variant=minbase",
                "--format=tar",
                f"--include={','.join(packages)}",
                '--aptopt=Acquire::Retries "3"',
                f"--essential-hook=tar-in {shlex.quote(f'{inputs}/files.tar')} /",
                f"--customize-hook=upload {shlex.quote(f'{inputs}/key.pub')} /etc/ssh/root.pub",
                '--customize-hook=chroot "$1" sh /usr/lib/kubefault/prepare.sh',
                suite,
                "-",
                f"deb [signed-by={inputs}/debian.gpg] {debian_mirror()} {suite} main",
                stdout=stdout,
                env={"TMPDIR": "/var/tmp"},
                cwd=inputs,
                seconds=3600,
            )
