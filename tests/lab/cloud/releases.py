"""Binaries and their sums, as dl.k8s.io has them."""

from kubefault.host.cache import cached
from kubefault.host.digests import file_sha256


def checksums(binaries):
    def build(folder):
        for binary in binaries.glob("kube*"):
            (folder / f"{binary.name}.sha256").write_text(file_sha256(binary))

    return cached("release-sums", [binaries.name], build)
