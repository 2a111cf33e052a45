"""What a lab needs of its host. A run asks before any long step, and `doctor` shows the answers."""

import platform
from collections.abc import Callable, Mapping
from functools import partial

from kubefault.distros import DEFAULT_DISTRO
from kubefault.errors import LabError
from kubefault.guests import conda, debian
from kubefault.host import environment, programs, resources
from kubefault.host.cache import ensure_room
from kubefault.host.download import ensure_reachable
from kubefault.lab.spec import LabSpec
from kubefault.providers.known import PROVIDERS

# Each raises a `LabError` with the cause and the cure.
Need = Callable[[], object]

# A Ready node has touched only a part of the memory that it is given.
_TOUCHED = 2 / 3
_FIRST_BUILD_DISK = 8 * resources.GB


def ensure_needs_are_met(spec: LabSpec) -> None:
    _refuse_the_impossible(spec)
    if problems := list(filter(None, obstacles(needs_of(spec)).values())):
        raise LabError("\n".join(problems))


def needs_of(spec: LabSpec) -> dict[str, Need]:
    """What is in the cache already is not needed from the network."""
    wanted = PROVIDERS[spec.provider].programs
    needs: dict[str, Need] = {p: partial(programs.find, p, wanted[p]) for p in wanted}
    needs["memory"] = partial(_ensure_memory, spec)
    if spec.guest.is_built_here:
        needs[f"Kubernetes {spec.kubernetes}"] = partial(conda.ensure_obtainable, spec.kubernetes)
        if not debian.has_base_guest(spec.os):
            needs[f"building {spec.os}"] = partial(debian.ensure_buildable, debian.SUITES[spec.os])
            needs["disk"] = partial(ensure_room, _FIRST_BUILD_DISK, "the first lab")
    return needs


def all_needs_of(spec: LabSpec) -> dict[str, Need]:
    """With those that a run has only while its lab is not yet built."""
    needs: dict[str, Need] = {"the choice of lab": partial(_refuse_the_impossible, spec)}
    downloads = {"the guest's downloads": partial(ensure_guest_can_fetch, spec)}
    return needs | needs_of(spec) | ({} if spec.guest.is_built_here else downloads)


def obstacles(needs: Mapping[str, Need]) -> dict[str, str]:
    """For each need, why it is not met, or nothing if it is."""
    found = dict.fromkeys(needs, "")
    for name, ensure in needs.items():
        try:
            ensure()
        except LabError as error:
            found[name] = str(error)
    return found


def ensure_guest_can_fetch(spec: LabSpec) -> None:
    parts, version = spec.parts, spec.runtime_version
    downloads = parts.distro.downloads(spec.kubernetes, environment.payload_folder())
    ensure_reachable([*downloads, *([parts.runtime.download(version)] if version else [])])


def _ensure_memory(spec: LabSpec) -> None:
    needed = int(spec.nodes * spec.hardware.memory * 2**20 * _TOUCHED)
    if (free := resources.free_memory()) < needed:
        raise LabError(
            f"this lab needs at least {needed // resources.GB} GB of memory, and "
            f"{free / resources.GB:.1f} GB are free; end other programs or labs "
            "(`kubefault down`), or run fewer workers"
        )


def _refuse_the_impossible(spec: LabSpec) -> None:
    distro = spec.parts.distro
    if PROVIDERS[spec.provider].needs_linux and platform.system() != "Linux":
        raise LabError(f"the {spec.provider} provider needs Linux; use --lab-provider=vagrant")
    if refusal := distro.refusal(spec.guest):
        raise LabError(refusal)
    if distro.only_runtime not in ("", spec.runtime):
        raise LabError(f"{distro.name} runs only on {distro.only_runtime}")
    replaced = {name for step in spec.steps for name in step.replaces(spec.parts)}
    if fixed := replaced.intersection(distro.fixed_components):
        raise LabError(
            f"{distro.name} brings its own {min(fixed)}, which nothing can replace; "
            f"use --lab-distro={DEFAULT_DISTRO}"
        )
