"""The settings of the kubelet, and of kubeadm."""

import json
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from kubefault.distros import kubeadm_config
from kubefault.schema import FreeForm, OneOrMore, as_text, matching, meaning_of, problem, words
from kubefault.setup.base import Inputs, SetupStep, UsersFiles

# A file comes from another machine, where these were right.
_OF_THE_MACHINE = """
    authentication cgroupDriver containerRuntimeEndpoint resolvConf staticPodPath tlsCertFile
    tlsPrivateKeyFile
""".split()  # noqa: SIM905

Flag = Annotated[str, matching(r"-.+", "a flag, such as --v=4")]


def _flags(value: Any) -> Any:
    if isinstance(value, dict):
        # The kubelet knows `false` and refuses `no`, and none of its flags takes such a word.
        spelt = {str(name).removeprefix("--"): as_text(meaning_of(v)) for name, v in value.items()}
        return [f"--{name}={text}" for name, text in spelt.items()]
    return words(value)


def _portable(document: Any) -> Any:
    if not isinstance(document, dict) or document.get("kind") != "KubeletConfiguration":
        return document
    return {key: value for key, value in document.items() if key not in _OF_THE_MACHINE}


class KubeletConfig(SetupStep[FreeForm]):
    key = "kubelet_config"

    @classmethod
    def anchored(cls, value: Any, files: UsersFiles) -> Any:
        if not isinstance(value, str):
            return value
        kind = "KubeletConfiguration"
        for document in files.documents(value):
            if isinstance(document, dict) and document.get("kind", kind) == kind:
                return _portable(document)
        raise problem(f"{value} has no {kind}")

    def inputs(self) -> Inputs:
        return {"patch.json": json.dumps(self.root, indent=1).encode()}


class KubeletFlags(SetupStep[Annotated[list[Flag], BeforeValidator(_flags)]]):
    key = "kubelet_flags"

    def environment(self) -> dict[str, str]:
        return {"FLAGS": "\n".join(self.root)}


class KubeadmConfig(
    SetupStep[Annotated[list[FreeForm], OneOrMore, AfterValidator(kubeadm_config.checked)]]
):
    key = "kubeadm_config"
    needs = "kubeadm"
    precedes_install = True

    @classmethod
    def anchored(cls, value: Any, files: UsersFiles) -> Any:
        if not isinstance(value, str):
            return value
        documents = map(_portable, files.documents(value))
        return list(map(kubeadm_config.for_another_machine, documents))

    def inputs(self) -> Inputs:
        return {name: text.encode() for name, text in kubeadm_config.files_of(self.root).items()}
