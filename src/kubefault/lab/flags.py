"""The user's `--lab-*` settings. Every pytest run imports this, so it loads parts on demand."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from kubefault.errors import InvalidInput, unknown_word
from kubefault.guests.systems import SYSTEMS
from kubefault.node.programs import COMPONENTS

SETTINGS = {
    "provider": "qemu or vagrant",
    "os": f"one of {', '.join(SYSTEMS)}",
    "distro": "kubeadm, labsnap, microk8s, or one from another package",
    "accelerator": "auto, kvm or tcg",
    "kubernetes": "a version, a bare minor, or a comma-separated list (1.32.3)",
    "runtime": "the same, of containerd (the guest's own)",
    "oci_runtime": "runc or crun",
    "image": "the path or URL of a cloud image to boot under qemu",
    "setup": "a file with set-up keys of `lab:`, for every test",
}

_EXAMPLES = {"kubernetes": "1.32 or 1.32.3", "runtime": "2.1 or 2.1.9"}


def flag_of(setting: str) -> str:
    return setting.replace("_", "-")


def checked(asked: Mapping[str, str]) -> dict[str, str]:
    """With the versions spelt one way."""
    if not asked:
        return {}
    from kubefault.scenario.requirements import choices
    from kubefault.scenario.users_files import project_setup

    if "setup" in asked:
        project_setup(Path(asked["setup"]))
    for name, known in choices().items():
        if asked.get(name, known[0]) not in known:
            raise InvalidInput(f"--lab-{flag_of(name)}: {unknown_word(name, asked[name], known)}")
    lists = {name: asked[name].split(",") for name in _EXAMPLES if name in asked}
    spelt = {name: [_version(name, text) for text in texts] for name, texts in lists.items()}
    return {**asked, **{name: ",".join(dict.fromkeys(each)) for name, each in spelt.items()}}


def runtime_and_version(text: str) -> tuple[str, str]:
    """`2.1` is a release of the default runtime. Another is `NAME`, or `NAME:VERSION`."""
    from kubefault.runtimes import DEFAULT_RUNTIME, known_runtimes

    name, _, version = text.partition(":")
    return (name, version) if name in known_runtimes() else (DEFAULT_RUNTIME, text)


def checked_binaries(given: Sequence[str], base: Path) -> dict[str, Path]:
    """From the user's `--lab-binary COMPONENT=PATH`."""
    binaries = {}
    for component, _, name in (text.partition("=") for text in given):
        if component not in COMPONENTS:
            why = unknown_word("component", component, COMPONENTS)
            raise InvalidInput(f"--lab-binary takes COMPONENT=PATH: {why}")
        binaries[component] = path = base / Path(name).expanduser()
        try:
            with path.open("rb") as content:
                is_program = content.read(4) == b"\x7fELF"
        except OSError as error:
            raise InvalidInput(f"--lab-binary: cannot read {path}: {error.strerror}") from None
        if not is_program:
            raise InvalidInput(f"--lab-binary: {path} is not a Linux program")
    return binaries


def _version(setting: str, text: str) -> str:
    text = re.sub(r"(^|:)v(?=\d)", r"\1", text.strip())
    version = runtime_and_version(text)[1] if setting == "runtime" else text
    if not (re.fullmatch(r"\d+\.\d+(\.\d+)?", version) or (text and not version)):
        raise InvalidInput(f"--lab-{setting}: {text!r} is not like {_EXAMPLES[setting]}")
    return text
