"""A signed, flat repository with the layout of pkgs.k8s.io."""

import shutil
import tempfile
from email.utils import formatdate
from pathlib import Path

from kubefault.host import programs
from kubefault.host.bundled import PROVISIONING
from kubefault.host.cache import cached
from kubefault.host.digests import file_sha256

UNITS = {
    "lib/systemd/system/kubelet.service": PROVISIONING / "kubeadm/kubelet.service",
    "lib/systemd/system/kubelet.service.d/10-kubeadm.conf": PROVISIONING
    / "kubeadm/10-kubeadm.conf",
}


def repository(binaries, version):
    """Beside `version`, it offers a newer one with nothing in it: only a pinned install works."""
    minor = version.rpartition(".")[0]

    def build(folder):
        stanzas = []
        for name in ("kubelet", "kubeadm", "kubectl"):
            files = {f"bin/{name}": binaries / name, **(UNITS if name == "kubelet" else {})}
            stanzas.append(add_package(folder, name, f"{version}-1.1", files))
            stanzas.append(add_package(folder, name, f"{minor}.99-1.1", {}))
        index = folder / "Packages"
        index.write_text("\n".join(stanzas))
        listed = f"{file_sha256(index)} {index.stat().st_size} Packages"
        (folder / "Release").write_text(f"Date: {formatdate(usegmt=True)}\nSHA256:\n {listed}\n")
        sign(folder)

    return cached("apt-repository", [binaries.name, *UNITS.values()], build)


def add_package(folder, name, version, files):
    control = f"Package: {name}\nVersion: {version}\nArchitecture: amd64\n"
    control += f"Maintainer: kubefault\nDescription: {name}\n"
    package = folder / "amd64" / f"{name}_{version}_amd64.deb"
    package.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "tree")
        (tree / "DEBIAN").mkdir(parents=True)
        (tree / "DEBIAN/control").write_text(control)
        for path, source in files.items():
            (tree / "usr" / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, tree / "usr" / path)
        programs.run("dpkg-deb", "--root-owner-group", "-Znone", "--build", tree, package)
    facts = f"Size: {package.stat().st_size}\nSHA256: {file_sha256(package)}\n"
    return f"{control}Filename: {package.relative_to(folder)}\n{facts}"


def sign(folder):
    with tempfile.TemporaryDirectory() as home:
        gpg = ["gpg", "--homedir", home, "--batch", "--passphrase", ""]
        try:
            programs.run(*gpg, "--quick-generate-key", "kubefault", "ed25519", "sign", "never")
            programs.run(*gpg, "--armor", "--output", folder / "Release.key", "--export")
            programs.run(*gpg, "--output", folder / "InRelease", "--clearsign", folder / "Release")
        finally:
            programs.run("gpgconf", "--homedir", home, "--kill", "gpg-agent")
