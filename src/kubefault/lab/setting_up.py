"""Running scripts on the nodes of a lab that is being built: the distro's, and the set-up steps."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from kubefault.errors import LabError
from kubefault.host.archive import packed
from kubefault.host.bundled import PROVISIONING
from kubefault.host.digests import digest
from kubefault.judge.history import SetupRan
from kubefault.lab.kernel_args import reboot_with
from kubefault.node.node import Node
from kubefault.progress import stage
from kubefault.setup.base import RESTART_SCRIPT, Inputs, Parts, SetupStep

Steps = Sequence[SetupStep[Any]]

_SCRIPTS = "/usr/local/lib/kubefault"
_PAYLOAD = "/opt/kubefault"
_INPUTS = "/var/lib/kubefault/setup"
_FIRST_BOOT = "! command -v cloud-init >/dev/null || cloud-init status --wait --long"
_CLOUD_INIT_WARNED = 2
_SCRIPT_SECONDS = 1800
_SLOWEST_BYTES_A_SECOND = 2**20
# Kubernetes' programs end an error with this line, which says nothing of the cause.
_AFTERWORD = "To see the stack trace"


def split_at_the_install(steps: Steps) -> tuple[Steps, Steps]:
    early = max((n for n, step in enumerate(steps, 1) if step.precedes_install), default=0)
    return steps[:early], steps[early:]


def layers_of(steps: Steps) -> list[Steps]:
    """Each has a snapshot of its own."""
    end = max((n for n, step in enumerate(steps, 1) if step.is_worth_a_snapshot), default=0)
    return [layer for layer in (steps[:end], steps[end:]) if layer]


def install_sources(parts: Parts) -> list[Path]:
    """The files that decide what `install` does."""
    shared = [PROVISIONING / "guest.sh", PROVISIONING / "lib"]
    return [*shared, parts.runtime.scripts, *parts.distro.sources]


def record_of(step: SetupStep[Any], *, precedes_install: bool) -> SetupRan:
    return SetupRan(
        key=step.key,
        precedes_install=precedes_install,
        script=step.script,
        environment=step.environment(),
        inputs=digest(list(_identity_of(inputs))) if (inputs := step.inputs()) else None,
        is_portable=step.is_portable,
    )


def size_of(inputs: Inputs) -> int:
    return sum(file.stat().st_size for file in _files_in(inputs))


def install(
    node: Node, parts: Parts, steps: Steps, environment: Mapping[str, str], payload: Path | None
) -> None:
    # A cloud image lets root in before cloud-init has finished.
    status = node.run(_FIRST_BOOT, seconds=900)
    if status.exit not in (0, _CLOUD_INIT_WARNED):
        raise LabError(f"{node.name}: cloud-init did not succeed, {status.complaint}")
    scripts = {path.name: path for path in install_sources(parts)}
    _upload(node, scripts | {parts.runtime.name: parts.runtime.scripts}, _SCRIPTS)
    if payload:
        _upload(node, {".": payload}, _PAYLOAD)
    _run(node, "guest.sh", f"bash {_SCRIPTS}/guest.sh", environment)
    if parts.guest.boot_loader_args:
        reboot_with(node, parts.guest.boot_loader_args)
    _run_steps(node, parts, steps, environment)
    node.must(f"rm -rf {_INPUTS}")
    script = f"{parts.distro.name}.sh"
    _run(node, script, f"bash {_SCRIPTS}/{script}", {**environment, "RUNTIME": parts.runtime.name})


def set_up(node: Node, parts: Parts, steps: Steps, environment: Mapping[str, str]) -> None:
    _run_steps(node, parts, steps, environment)
    restart = parts.library + RESTART_SCRIPT.read_text()
    _run(node, "the restart", restart, {**environment, "INPUTS": f"{_INPUTS}/restart"})
    node.must(f"rm -rf {_INPUTS}")


def _run_steps(node: Node, parts: Parts, steps: Steps, environment: Mapping[str, str]) -> None:
    for step in steps:
        with stage(f"applying {step.key} on {node.name}"):
            folder = f"{_INPUTS}/{step.key}"
            supplies = step.supplies(parts, node) if parts.guest.is_built_here else {}
            _upload(node, {**step.inputs(), **supplies}, folder)
            variables = {**environment, **step.environment(), "INPUTS": folder}
            _run(node, step.key, parts.library + step.script, variables)


def _run(node: Node, what: str, script: str, environment: Mapping[str, str]) -> None:
    """A summary shows the first line of an error, so that is the script's own last one."""
    result = node.run(script, seconds=_SCRIPT_SECONDS, env=environment)
    if not result.ok:
        lines = (result.stderr.strip() or result.stdout.strip()).splitlines()
        said = [line for line in lines if not line.startswith(_AFTERWORD)]
        cause = said[-1:] if not result.timed_out else []
        raise LabError("\n".join([*cause, f"{what} failed on {node.name}, {result.complaint}"]))


def _upload(node: Node, inputs: Inputs, target: str) -> None:
    size = size_of(inputs)
    free = int(node.must(f"mkdir -p {target}; df --output=avail -B1 {target}").split()[-1])
    if size > free:
        raise LabError(
            f"{node.name} has {free / 2**30:.1f} GiB free, and needs {size / 2**30:.1f} GiB for "
            f"{target}; give the lab a larger `disk`"
        )
    if inputs:
        with packed(inputs) as archive:
            seconds = _SCRIPT_SECONDS + size / _SLOWEST_BYTES_A_SECOND
            node.must_pipe(archive, f"tar -xm -C {target}", seconds=seconds)


def _identity_of(inputs: Inputs) -> Iterator[str | Path]:
    for name, content in inputs.items():
        yield name
        yield from _with_linked_folders(content) if isinstance(content, Path) else [content.hex()]
    yield json.dumps([bool(file.stat().st_mode & 0o100) for file in _files_in(inputs)])


def _files_in(inputs: Inputs) -> Iterator[Path]:
    for content in inputs.values():
        if isinstance(content, Path):
            for top in _with_linked_folders(content):
                yield from filter(Path.is_file, [top, *sorted(top.rglob("*"))])


def _with_linked_folders(top: Path) -> Iterator[Path]:
    """An upload follows a link to a folder, and `rglob` does not."""
    yield top
    for path in sorted(top.rglob("*")):
        if path.is_symlink() and path.is_dir():
            if path.parent.resolve().is_relative_to(path.resolve()):
                raise LabError(f"{path} is a link to a folder that holds it")
            yield from _with_linked_folders(path)
