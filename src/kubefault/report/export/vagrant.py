"""The exported Vagrantfile, and as much of the lab's provisioning as it needs."""

import shutil
from pathlib import Path

from kubefault.guests.systems import Guest
from kubefault.host.bundled import LAB
from kubefault.lab.setting_up import install_sources
from kubefault.report.export.library import Library
from kubefault.report.export.setup import Setup
from kubefault.report.export.stock import StockLab
from kubefault.report.export.templates import render
from kubefault.runtimes import DEFAULT_RUNTIME
from kubefault.setup.base import Parts

_INSTALL = "set-up-and-install"
_HARDWARE = ("cpus", "memory", "disk")


def write_vagrant_lab(folder: Path, stock: StockLab, setup: Setup) -> None:
    lab, distro, runtime = stock.began.lab, stock.public_distro, stock.runtime
    system = lab["os"] if lab["os"].startswith("ubuntu") else "ubuntu-24.04"
    _copy(LAB / "Vagrantfile", folder / "lab/Vagrantfile")
    for source in install_sources(Parts(Guest(system), distro, runtime)):
        name = runtime.name if source == runtime.scripts else source.name
        _copy(source, folder / "provisioning" / name)

    early, script = setup.before_the_install(), distro.name
    if early.lines or runtime.name != DEFAULT_RUNTIME:
        script = _INSTALL
        text = render(
            "install.sh",
            distro=distro.name,
            runtime=runtime.name,
            setup=early,
            exports=stock.exports_on_a_bare_guest,
            library=Library.for_use_by("\n".join(early.uses)),
        )
        (folder / f"provisioning/{script}.sh").write_text(text, "utf-8")

    kubernetes = distro.public_version(lab["kubernetes"])
    settings = {"OS": system, "KUBERNETES": kubernetes, "NODES": stock.nodes}
    settings |= {name.upper(): stock.settings[name] for name in _HARDWARE if name in stock.settings}
    text = render(
        "Vagrantfile",
        lab=lab,
        distro=distro.name,
        script=script,
        settings=settings,
        nodes=stock.nodes,
        uploads=["reproduce.sh", *setup.archives],
        was_run=(lab["provider"], lab["os"], lab["distro"]) == ("vagrant", system, distro.name),
    )
    (folder / "Vagrantfile").write_text(text, "utf-8")


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target)
    else:
        shutil.copy(source, target)
