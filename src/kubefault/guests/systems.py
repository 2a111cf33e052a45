"""The systems that a guest can run, and what follows from the choice."""

from dataclasses import dataclass

# The default comes first.
SYSTEMS = ("debian-13", "debian-12", "ubuntu-24.04", "ubuntu-22.04")
# The system of a `--lab-image` that the user has not named.
UNNAMED_SYSTEM = "image"
# Debian 13's kernel is built without the memory and cpuset controllers of cgroup v1.
CGROUP_V2_ONLY = ("debian-13",)
CGROUP_V1_ARGUMENT = "systemd.unified_cgroup_hierarchy=0"


@dataclass(frozen=True)
class Architecture:
    """As each party spells it. Go and container images spell it as Debian does."""

    kernel: str
    debian: str
    conda: str
    qemu: str
    qemu_package: str
    qemu_machine: str
    emulated_cpu: str


# Nehalem has no AVX, which QEMU emulates more slowly than the plain code that it would replace.
ARCHITECTURE = Architecture(
    "x86_64", "amd64", "linux-64", "qemu-system-x86_64", "qemu-system-x86", "q35", "Nehalem"
)


@dataclass(frozen=True)
class Guest:
    os: str = SYSTEMS[0]
    image: str = ""
    kernel_args: tuple[str, ...] = ()

    @property
    def is_built_here(self) -> bool:
        """Such a guest has no network, and is handed all that it needs. Any other fetches it."""
        return self.os.startswith("debian") and not self.image

    @property
    def boot_loader_args(self) -> tuple[str, ...]:
        """A guest that is built here has no boot loader: its provider starts the kernel."""
        return () if self.is_built_here else self.kernel_args
