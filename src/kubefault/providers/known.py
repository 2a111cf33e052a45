"""The providers, by name."""

from kubefault.providers.base import Provider
from kubefault.providers.qemu.provider import QemuProvider
from kubefault.providers.vagrant.provider import VagrantProvider

PROVIDERS: dict[str, type[Provider]] = {"qemu": QemuProvider, "vagrant": VagrantProvider}
