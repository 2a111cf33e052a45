"""The settings of the kubelet, and of kubeadm."""

import json
import re
from collections.abc import Iterator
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

# The kubelet's flags that are not a key's own name with hyphens.
_FLAG_OF = {
    "authentication.anonymous.enabled": "anonymous-auth",
    "authentication.webhook.enabled": "authentication-token-webhook",
    "authentication.x509.clientCAFile": "client-ca-file",
    "imageGCHighThresholdPercent": "image-gc-high-threshold",
    "imageGCLowThresholdPercent": "image-gc-low-threshold",
    "logging.verbosity": "v",
    "reservedSystemCPUs": "reserved-cpus",
    "staticPodPath": "pod-manifest-path",
}
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|\.")

Flag = Annotated[str, matching(r"-.+", "a flag, such as --v=4")]


def _flags(value: Any) -> Any:
    if isinstance(value, dict):
        # The kubelet knows `false` and refuses `no`, and none of its flags takes such a word.
        spelt = {str(name).removeprefix("--"): as_text(meaning_of(v)) for name, v in value.items()}
        return [f"--{name}={text}" for name, text in spelt.items()]
    return words(value)


def _rival_flags(config: dict[str, Any], parent: str = "") -> Iterator[str]:
    """Those that would win over these settings, if the distro passed them."""
    for key, value in config.items():
        # Gates from a flag are merged with the file's. A key such as `memory.available` is data.
        if key == "featureGates" or not re.fullmatch(r"[A-Za-z0-9]+", key):
            continue
        path = f"{parent}{key}"
        yield f"--{_FLAG_OF.get(path) or _WORD_BREAK.sub('-', path).lower()}"
        if isinstance(value, dict):
            yield from _rival_flags(value, f"{path}.")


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

    def environment(self) -> dict[str, str]:
        return {
            "RIVAL_FLAGS": " ".join(_rival_flags(self.root)),
            "RESOLV_CONF": str(self.root.get("resolvConf") or ""),
        }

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
