"""A user's kubeadm configuration, as `provisioning/kubeadm/config.sh` merges it into the lab's."""

import json
from copy import deepcopy
from typing import Any

from kubefault.errors import unknown_word
from kubefault.schema import as_text, merged, problem

Document = dict[str, Any]

_COMPONENTS = {
    "KubeletConfiguration": "kubelet.config.k8s.io/v1beta1",
    "KubeProxyConfiguration": "kubeproxy.config.k8s.io/v1alpha1",
}
_OF_A_NODE = [
    "timeouts",
    "patches",
    *(f"nodeRegistration.{k}" for k in ("name", "criSocket", "taints")),
]
# The lab's addresses, names, versions and images cannot be another cluster's.
_THE_LABS_OWN = {
    "ClusterConfiguration": [
        *("kubernetesVersion", "controlPlaneEndpoint", "certificatesDir", "imageRepository"),
        *("networking.podSubnet", "etcd.local.imageTag", "etcd.local.imageRepository"),
        "apiServer.timeoutForControlPlane",
    ],
    "InitConfiguration": [*_OF_A_NODE, "localAPIEndpoint", "bootstrapTokens"],
    "JoinConfiguration": [*_OF_A_NODE, "discovery", "controlPlane", "caCertPath"],
}
_THE_LABS_ARGS = ("node-ip", "advertise-address")
# The lab has entries of its own in these lists.
_APPENDED = ("apiServer.certSANs", "scheduler.extraVolumes")
# `kubeadm config print` adds these. v1beta3 has none of them, and RSA starves an emulated CPU.
_UNCHOSEN = {
    "caCertificateValidityPeriod": "87600h0m0s",
    "certificateValidityPeriod": "8760h0m0s",
    "encryptionAlgorithm": "RSA-2048",
    "imagePullSerial": True,
}


def for_another_machine(document: Any) -> Any:
    """A document from a file, without what is the lab's own, or a default that would do harm."""
    chosen = _as_chosen(document)
    for path in _THE_LABS_OWN.get(str(_kind_of(chosen)), []) if isinstance(chosen, dict) else []:
        _take(chosen, path)
    return chosen


def checked(documents: list[Document]) -> list[Document]:
    kinds = [*_THE_LABS_OWN, *_COMPONENTS]
    for index, document in enumerate(documents):
        if (kind := _kind_of(document)) not in kinds:
            raise problem(unknown_word("kind", str(kind), kinds), index, "kind")
        for path in _THE_LABS_OWN.get(kind, []):
            if _take(deepcopy(document), path) is not None:
                raise problem(f"the lab sets {path} itself; leave it out", index, *path.split("."))
    try:
        files_of(documents)
    except (AttributeError, KeyError, TypeError):
        raise problem("extraArgs is a mapping, or a list of names and values") from None
    return documents


def files_of(documents: list[Document]) -> dict[str, str]:
    """Arguments are kept apart, because kubeadm's two API versions write them differently."""
    by_kind: dict[str, Document] = {}
    arguments: dict[str, dict[str, list[str]]] = {}
    for document in deepcopy(documents):
        kind = _kind_of(document)
        for owner, path in _argument_lists(kind).items():
            arguments[owner] = arguments.get(owner, {}) | _by_name(_take(document, path) or {})
        by_kind[kind] = merged(by_kind.get(kind, {}), document)

    files = {f"{owner}.args": _lines(pairs) for owner, pairs in arguments.items()}
    for kind, document in by_kind.items():
        if kind in _COMPONENTS:
            whole = {"apiVersion": _COMPONENTS[kind], "kind": kind} | document
            files["components.yaml"] = (
                files.get("components.yaml", "") + f"---\n{json.dumps(whole)}\n"
            )
            continue
        for path in ("apiVersion", "kind"):
            _take(document, path)
        appended = [
            {"op": "add", "path": f"/{path.replace('.', '/')}/-", "value": entry}
            for path in _APPENDED
            for entry in _take(document, path) or []
        ]
        files[f"{kind}.append"] = json.dumps(appended)
        files[f"{kind}.merge"] = json.dumps(_without_blanks(document))
    return files


def _as_chosen(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {k: _as_chosen(v) for k, v in value.items() if (k, v) not in _UNCHOSEN.items()}


def _kind_of(document: Document) -> Any:
    return document.get("kind", "ClusterConfiguration")


def _argument_lists(kind: str) -> dict[str, str]:
    if kind != "ClusterConfiguration":
        return {kind: "nodeRegistration.kubeletExtraArgs"}
    parts = {part: f"{part}.extraArgs" for part in ("apiServer", "controllerManager", "scheduler")}
    return parts | {"etcd": "etcd.local.extraArgs"}


def _by_name(arguments: Any) -> dict[str, list[str]]:
    if isinstance(arguments, dict):
        arguments = [{"name": name, "value": value} for name, value in arguments.items()]
    found: dict[str, list[str]] = {}
    for argument in arguments:
        if (name := argument["name"].removeprefix("--")) not in _THE_LABS_ARGS:
            found.setdefault(name, []).append(str(as_text(argument["value"])))
    return found


def _lines(arguments: dict[str, list[str]]) -> str:
    return "".join(
        f"{name}={json.dumps(v)}\n" for name, values in arguments.items() for v in values
    )


def _take(document: Any, path: str) -> Any:
    *above, last = path.split(".")
    for key in above:
        document = document.get(key) if isinstance(document, dict) else None
    return document.pop(last, None) if isinstance(document, dict) else None


def _without_blanks(value: Any) -> Any:
    """kubeadm prints `null` for what is not set, and in a patch that would delete the lab's."""
    if not isinstance(value, dict):
        return value
    cleaned = {key: _without_blanks(item) for key, item in value.items()}
    return {key: item for key, item in cleaned.items() if item not in (None, {})}
