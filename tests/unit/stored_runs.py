"""The archives in `recorded/`, unpacked."""

import tarfile

from recordings import FOLDER


def unpacked(name, target):
    with tarfile.open(FOLDER / f"{name}.tar.xz") as archive:
        # Debian 12 has Python 3.11.2, which knows no filters.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(target)
    return target
