"""Reading sizes from /proc."""

from pathlib import Path


def megabytes(file: Path, *fields: str) -> float:
    """The sum of lines such as `VmHWM: 1234 kB`."""
    lines = (line.partition(":") for line in file.read_text().splitlines())
    return sum(int(size.split()[0]) for field, _, size in lines if field in fields) / 1024
