"""kubectl and Helm on the host, to render manifests: the user's own, or else conda-forge's."""

import os
import shutil
from pathlib import Path

from rattler import Subdir

from kubefault.guests.conda import programs_of
from kubefault.host import programs


def run_kubectl(*arguments: str | Path) -> str:
    return _run("kubectl", "kubernetes-client", *arguments)


def run_helm(*arguments: str | Path, cwd: Path) -> str:
    return _run("helm", "kubernetes-helm", *arguments, cwd=cwd)


def _run(name: str, package: str, *arguments: str | Path, cwd: Path | None = None) -> str:
    program = shutil.which(name) or programs_of(package, str(Subdir.current())) / name
    # With no configuration, neither can reach a cluster of the user's.
    env = {"KUBECONFIG": os.devnull}
    doing = f"{name} {arguments[0]}"
    return programs.run(Path(program).absolute(), *arguments, env=env, cwd=cwd, name=doing)
