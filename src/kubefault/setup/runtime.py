"""The settings of the container runtime."""

import tomllib
from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from kubefault.runtimes import containerd_config
from kubefault.schema import FreeForm, problem
from kubefault.setup.base import Inputs, Parts, SetupStep, UsersFiles


class ContainerdConfig(SetupStep[Annotated[FreeForm, AfterValidator(containerd_config.checked)]]):
    key = "containerd_config"
    needs = "containerd"

    @classmethod
    def anchored(cls, value: Any, files: UsersFiles) -> Any:
        if not isinstance(value, str):
            return value
        is_inline = "\n" in value or " = " in value
        try:
            config = tomllib.loads(value if is_inline else files.text(value))
        except tomllib.TOMLDecodeError as error:
            raise problem(f"{cls.key if is_inline else value} is not TOML: {error}") from None
        return config if is_inline else containerd_config.for_another_machine(config)

    def environment(self) -> dict[str, str]:
        return {"VERSION": str(containerd_config.version_of(self.root))}

    def inputs(self) -> Inputs:
        return {"changes.tsv": containerd_config.changes(self.root).encode()}


class CgroupDriver(SetupStep[Literal["systemd", "cgroupfs"]]):
    key = "runtime_cgroup_driver"

    def environment(self) -> dict[str, str]:
        return {"DRIVER": self.root}


class ShimPath(SetupStep[Literal["revision", "current", "shipped"]]):
    key = "shim_path"
    needs = "snap"

    def is_moot_on(self, parts: Parts) -> bool:
        return self.root == parts.distro.shim_path

    def unmet_need(self, parts: Parts) -> str:
        return "a published snap" if self.root == "shipped" else super().unmet_need(parts)

    def environment(self) -> dict[str, str]:
        return {"FIRST": self.root}
