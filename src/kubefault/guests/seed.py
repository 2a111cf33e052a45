"""The NoCloud seed that lets root log in to a cloud image, with keys that are generated here."""

import io
import json
from dataclasses import dataclass
from pathlib import Path

import pycdlib

from kubefault.host import programs
from kubefault.host.cache import cached

_FORMAT = "1"


@dataclass(frozen=True)
class Seed:
    folder: Path

    @property
    def volume(self) -> Path:
        return self.folder / "seed.iso"

    @property
    def key(self) -> Path:
        return self.folder / "id_ed25519"

    @property
    def host_key(self) -> Path:
        return self.folder / "host_key.pub"


def login_seed(mac: str) -> Seed:
    """`mac` is the address of the interface that has DHCP."""

    def build(folder: Path) -> None:
        seed, private_host_key = Seed(folder), folder / "host_key"
        programs.new_ssh_key(seed.key)
        programs.new_ssh_key(private_host_key)
        user_data = {
            "disable_root": False,
            "users": [
                {"name": "root", "ssh_authorized_keys": [Path(f"{seed.key}.pub").read_text()]}
            ],
            "ssh_keys": {
                "ed25519_private": private_host_key.read_text(),
                "ed25519_public": seed.host_key.read_text(),
            },
        }
        outer = {"match": {"macaddress": mac}, "set-name": "eth0", "dhcp4": True}
        # JSON is YAML, and leaves no doubt that a MAC address is text.
        files = {
            "user-data": f"#cloud-config\n{json.dumps(user_data)}",
            "meta-data": json.dumps({"instance-id": "kubefault", "local-hostname": "guest"}),
            "network-config": json.dumps({"version": 2, "ethernets": {"eth0": outer}}),
        }
        _write_volume(seed.volume, files)

    return Seed(cached("seed", [_FORMAT, mac], build))


def _write_volume(volume: Path, files: dict[str, str]) -> None:
    iso = pycdlib.PyCdlib()
    iso.new(vol_ident="cidata", joliet=3, rock_ridge="1.09")
    for number, (name, text) in enumerate(files.items()):
        content = f"{text}\n".encode()
        iso.add_fp(
            io.BytesIO(content), len(content), f"/F{number}.;1", name, joliet_path=f"/{name}"
        )
    iso.write(str(volume))
    iso.close()
