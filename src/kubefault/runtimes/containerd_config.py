"""A user's settings for containerd, as changes to the node's own file."""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from kubefault.errors import unknown_word
from kubefault.schema import problem

Keys = tuple[str, ...]

# A file comes from another machine, where these were right. So was its cgroup driver.
_OF_THE_MACHINE = re.compile(
    r"root|state|imports|(grpc|ttrpc)/address|plugins/[^/]+/"
    r"(sandbox_image|pinned_images/sandbox|cni/(bin_dirs?|conf_dir)|.+/SystemdCgroup)"
)
# `containerd config default` prints these, and nobody has chosen them. containerd 2 no longer knows
# any but the last, which would hide the lab's registry mirror.
_UNCHOSEN: dict[str, list[object]] = {
    "disable_cgroup": [False],
    "no_pivot": [False],
    "plugin_dir": [""],
    "runtime_engine": [""],
    "sandbox_mode": ["", "podsandbox"],
    "sched_core": [False],
    "systemd_cgroup": [False],
    "config_path": [""],
}
_CRI_PLUGINS = [
    f"io.containerd.{name}" for name in ("grpc.v1.cri", "cri.v1.runtime", "cri.v1.images")
]
# containerd passes these on unread, so it cannot say which of them mean nothing.
_RUNC_OPTIONS = """
    BinaryName CriuImagePath CriuPath CriuWorkPath IoGid IoUid NoNewKeyring NoPivotRoot Root
    ShimCgroup SystemdCgroup TaskApiAddress TaskApiVersion
""".split()  # noqa: SIM905


def checked(config: dict[str, Any]) -> dict[str, Any]:
    if config.get("version", 2) not in (2, 3):
        raise problem("containerd_config must be of version 2 or 3", "version")
    for keys, value in _leaves(config):
        if value is None:
            raise problem(f"{_dotted(keys)} has no value", *keys)
        if keys == ("plugins",):
            raise problem("`plugins` should be a mapping", *keys)
        if keys[0] == "plugins" and not keys[1].startswith("io.containerd."):
            example = "io.containerd.grpc.v1.cri"
            raise problem(f"name the plugin {keys[1]!r} in full, like {example}", *keys[:2])
        if keys[0] == "plugins" and _is_misspelt(keys[1]):
            raise problem(unknown_word("plugin", keys[1], _CRI_PLUGINS), *keys[:2])
        if keys[-3:-1] == ("runc", "options") and keys[-1] not in _RUNC_OPTIONS:
            raise problem(unknown_word("option of runc", keys[-1], _RUNC_OPTIONS), *keys)
    return config


def for_another_machine(config: dict[str, Any], above: str = "") -> dict[str, Any]:
    return {
        key: for_another_machine(value, f"{above}{key}/") if isinstance(value, dict) else value
        for key, value in config.items()
        if not _OF_THE_MACHINE.fullmatch(above + key) and value not in _UNCHOSEN.get(key, [])
    }


def version_of(config: dict[str, Any]) -> int:
    is_split = any(name.startswith("io.containerd.cri.v1.") for name in config.get("plugins", {}))
    return int(config.get("version", 3 if is_split else 2))


def changes(config: dict[str, Any]) -> str:
    """As `edit-toml.pl` takes them."""
    wanted = {keys: value for keys, value in _leaves(config) if keys != ("version",)}
    # containerd refuses a registry's mirrors and TLS beside the folder that the lab has named.
    for keys in list(wanted):
        if keys[2:3] == ("registry",) and (keys[3:4] == ("mirrors",) or keys[5:6] == ("tls",)):
            wanted.setdefault((*keys[:3], "config_path"), "")
    return "".join(
        f"{_dotted(keys[:-1])}\t{_dotted(keys[-1:])}\t{_inline(value)}\n"
        for keys, value in wanted.items()
    )


def _is_misspelt(plugin: str) -> bool:
    """containerd 2 keeps the settings of a plugin that it has not got, and says nothing."""
    return plugin not in _CRI_PLUGINS and bool(get_close_matches(plugin, _CRI_PLUGINS, cutoff=0.95))


def _leaves(table: dict[str, Any], *above: str) -> Iterator[tuple[Keys, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, *above, key)
        else:
            yield (*above, key), value


def _dotted(keys: Keys) -> str:
    return ".".join(key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _inline(key) for key in keys)


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_dotted((k,))} = {_inline(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False)
