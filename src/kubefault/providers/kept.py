"""Labs that were left running, on record in the cache so that another process can reach them."""

import secrets
import shlex
import shutil
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from kubefault.errors import InvalidInput, unknown_word
from kubefault.host import programs
from kubefault.host.cache import cache_root
from kubefault.node.channel import Endpoint
from kubefault.node.node import node_name
from kubefault.providers.base import Command, Fleet


class KeptLab(BaseModel):
    format: Literal[1] = 1
    name: str
    nodes: dict[str, Endpoint]
    stop: list[Command] = []

    @classmethod
    def of(cls, fleet: Fleet, kubeconfig: str) -> Self:
        nodes = {node_name(n): m.channel.endpoint for n, m in enumerate(fleet.machines, 1)}
        lab = cls(name=f"lab-{secrets.token_hex(2)}", nodes=nodes)
        lab._folder.mkdir(mode=0o700, parents=True)
        lab.kubeconfig.touch(mode=0o600)
        lab.kubeconfig.write_text(kubeconfig)
        # Last, so that machines are not let go of where nothing can be written about them.
        lab.stop = fleet.release()
        (lab._folder / "lab.json").write_text(lab.model_dump_json(indent=1))
        return lab

    @property
    def kubeconfig(self) -> Path:
        return self._folder / "kubeconfig"

    @property
    def directions(self) -> str:
        return "\n".join(
            [
                f"{self.name} is running, with {', '.join(self.nodes)}:",
                f"  kubefault ssh --lab {self.name} [NODE]",
                f"  export KUBECONFIG={shlex.quote(str(self.kubeconfig))}",
                f"  kubefault down --lab {self.name}",
            ]
        )

    def ssh_command(self, node: str) -> Command:
        if node not in self.nodes:
            raise InvalidInput(unknown_word("node", node, self.nodes))
        endpoint = self.nodes[node]
        options = ["IdentitiesOnly=yes", "LogLevel=ERROR", "ConnectTimeout=30"]
        # Addresses are used again by every lab, so host keys are not worth remembering.
        options += ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null"]
        return [
            *(programs.find("ssh"), "-F", "/dev/null", *(f"-o{option}" for option in options)),
            *("-i", str(endpoint.key), "-p", str(endpoint.port), f"root@{endpoint.host}"),
        ]

    def shut_down(self) -> None:
        for command in self.stop:
            programs.run(*command, seconds=300)
        shutil.rmtree(self._folder)

    @property
    def _folder(self) -> Path:
        return cache_root() / "kept" / self.name


def kept_labs() -> list[KeptLab]:
    return [_read(record) for record in sorted(cache_root().glob("kept/*/lab.json"))]


def kept_lab(name: str | None) -> KeptLab:
    """The lab of that name, or the only one."""
    labs = {lab.name: lab for lab in kept_labs()}
    if not labs:
        raise InvalidInput("no lab is running; `kubefault up` starts one")
    if name is None and len(labs) > 1:
        raise InvalidInput(f"several labs are running; choose with --lab: {', '.join(labs)}")
    if name is not None and name not in labs:
        raise InvalidInput(unknown_word("lab", name, labs))
    return labs[name or next(iter(labs))]


def _read(record: Path) -> KeptLab:
    try:
        return KeptLab.model_validate_json(record.read_bytes())
    except ValidationError as error:
        raise InvalidInput(f"{record} is not the record of a lab: {error}") from error
