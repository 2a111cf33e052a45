"""A scenario's `lab:` says where it can run; the user's settings choose within that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from kubefault.distros import known_distros
from kubefault.guests import debian
from kubefault.guests.systems import CGROUP_V1_ARGUMENT, CGROUP_V2_ONLY, SYSTEMS, UNNAMED_SYSTEM
from kubefault.lab.flags import runtime_and_version
from kubefault.lab.spec import DEFAULT_KUBERNETES, LabSpec
from kubefault.runtimes import DEFAULT_RUNTIME, known_runtimes
from kubefault.scenario.requirements import NodeSetup, Requirements, choices
from kubefault.scenario.users_files import project_setup
from kubefault.schema.versions import bounds_of, in_range, version_key
from kubefault.setup.programs import OwnBinaries


@dataclass(frozen=True)
class Placement:
    """The lab for one test. `obstacle` says why the test cannot run there, if it cannot."""

    spec: LabSpec
    obstacle: str = ""


def placements(
    lab: Requirements,
    asked: Mapping[str, str],
    binaries: Mapping[str, Path] | None = None,
    replaced: Sequence[str] = (),
) -> list[Placement]:
    """One for each version of Kubernetes and of the runtime that the user has asked for."""
    node = lab.after(project_setup(Path(asked["setup"]))) if "setup" in asked else lab
    own = (OwnBinaries(dict(binaries)),) if binaries else ()
    lists = (asked.get(setting, "").split(",") for setting in ("kubernetes", "runtime"))
    specs = (_spec(lab, node, asked, *versions) for versions in product(*lists))
    return [Placement(replace(s, setup=s.setup + own), _obstacle(lab, s, replaced)) for s in specs]


def _spec(
    lab: Requirements, node: NodeSetup, asked: Mapping[str, str], kubernetes: str, runtime: str
) -> LabSpec:
    chosen = {
        setting: asked.get(setting) or (getattr(lab, setting, []) or known)[0]
        for setting, known in choices().items()
    }
    runtime, version = runtime_and_version(runtime)
    if lab.runtime and runtime == DEFAULT_RUNTIME:
        version = _version(version, lab.runtime, known_runtimes()[runtime].usual_versions)
    return LabSpec(
        provider=chosen["provider"],
        accelerator=chosen["accelerator"],
        os=asked.get("os") or (UNNAMED_SYSTEM if "image" in asked else _system(lab, node, chosen)),
        image=asked.get("image", ""),
        kernel_args=(*node.kernel_args, *[CGROUP_V1_ARGUMENT] * (node.cgroup == "v1")),
        distro=chosen["distro"],
        kubernetes=_version(kubernetes, lab.kubernetes, [DEFAULT_KUBERNETES]),
        runtime=runtime,
        runtime_version=version,
        oci_runtime=chosen["oci_runtime"],
        nodes=lab.nodes,
        hardware=node.hardware,
        setup=tuple(node.steps),
    )


def _obstacle(lab: Requirements, spec: LabSpec, replaced: Sequence[str]) -> str:
    for setting in (*choices(), "kubernetes"):
        if not lab.allows(setting, value := getattr(spec, setting)):
            return f"needs {setting} {' or '.join(getattr(lab, setting))}, not {value}"
    if CGROUP_V1_ARGUMENT in spec.kernel_args and spec.os in CGROUP_V2_ONLY:
        return f"needs cgroup v1, which {spec.os} cannot have"
    parts = spec.parts
    if lab.runtime and not (
        spec.runtime == DEFAULT_RUNTIME and lab.allows("runtime", spec.runtime_version)
    ):
        chosen = f"{spec.runtime} {spec.runtime_version}".strip()
        return f"needs {DEFAULT_RUNTIME} {' or '.join(lab.runtime)}, not {chosen}"
    if spec.runtime in parts.distro.fixed_components and (lab.runtime or lab.oci_runtime):
        return f"chooses its runtime, and {spec.distro} brings its own"
    if fixed := set(replaced).intersection(parts.distro.fixed_components):
        return f"replaces the {min(fixed)}, and {spec.distro} brings its own"
    for step in spec.steps:
        if need := step.unmet_need(parts):
            return f"{step.key} needs a lab with {need}, not {spec.distro} with {spec.runtime}"
    return ""


def _system(lab: Requirements, node: NodeSetup, chosen: Mapping[str, str]) -> str:
    systems = sorted(lab.os or SYSTEMS, key=lambda s: node.cgroup == "v1" and s in CGROUP_V2_ONLY)
    needs_network = known_distros()[chosen["distro"]].needs_network
    if needs_network or chosen["provider"] == "vagrant" or debian.build_obstacle():
        return next((name for name in systems if name.startswith("ubuntu")), systems[0])
    return systems[0]


def _version(asked: str, allowed: Sequence[str], usual: Sequence[str]) -> str:
    bounds = [bound for versions in allowed for bound in bounds_of(versions)]
    if asked:
        listed = (v for comparison, v in bounds if not comparison and v.startswith(f"{asked}."))
        return next(listed, asked)
    if bounds and not bounds[0][0]:
        return bounds[0][1]
    # A range that leaves out the usual versions starts from one of its ends, or beside it.
    candidates = [*usual, *(version for _, version in bounds)]
    for major, minor, *_ in (version_key(version) for _, version in bounds):
        candidates += [f"{major}.{minor + 1}", f"{major}.{max(minor - 1, 0)}"]
    return next((v for v in candidates if any(in_range(v, a) for a in allowed)), usual[0])
