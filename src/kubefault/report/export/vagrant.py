"""The exported Vagrantfile, and as much of the lab's provisioning as it needs."""

import re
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
from kubefault.setup.programs import OwnBinaries

_INSTALL = "set-up-and-install"
_HARDWARE = ("cpus", "memory", "disk")


def is_the_lab_that_ran(stock: StockLab) -> bool:
    lab = stock.began.lab
    exported = "vagrant", _system_of(stock), stock.public_distro.name
    lacks_a_setting = OwnBinaries.key in stock.settings or "kernel_args" in stock.settings
    return (lab["provider"], lab["os"], lab["distro"]) == exported and not lacks_a_setting


def write_vagrant_lab(folder: Path, stock: StockLab, setup: Setup) -> None:
    lab, distro, runtime = stock.began.lab, stock.public_distro, stock.runtime
    system = _system_of(stock)
    _copy(LAB / "Vagrantfile", folder / "lab/Vagrantfile")
    for source in install_sources(Parts(Guest(system), distro, runtime)):
        name = runtime.name if source == runtime.scripts else source.name
        _copy(source, folder / "provisioning" / name)
    _drop_unused_libraries(folder / "provisioning")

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
        was_run=is_the_lab_that_ran(stock),
    )
    (folder / "Vagrantfile").write_text(text, "utf-8")


def _system_of(stock: StockLab) -> str:
    return os if (os := stock.began.lab["os"]).startswith("ubuntu") else "ubuntu-24.04"


def _drop_unused_libraries(provisioning: Path) -> None:
    unused = set(provisioning.glob("lib/*"))
    users = [file for file in provisioning.rglob("*") if file.is_file() and file not in unused]
    while users:
        text = users.pop().read_bytes()
        takes_any = re.search(rb"(source|\.| in) \S*\blib/[\"$*{]", text)
        needed = {file for file in unused if takes_any or file.name.encode() in text}
        unused -= needed
        users += needed
    for file in unused:
        file.unlink()


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source, target)
