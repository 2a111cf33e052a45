import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def stored_run(tmp_path):
    """A real run of `pytest -m refresh`, as the first release stored it, to do anything with."""
    with tarfile.open(Path(__file__).parent / "unit/recorded/run-format-1.tar.xz") as archive:
        # Debian 12 has Python 3.11.2, which knows no filters.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path / "reports/runs")
    [run] = (tmp_path / "reports/runs").iterdir()
    (tmp_path / "reports/latest").symlink_to(run)
    return run


@pytest.fixture
def rewrite(stored_run):
    """Replaces text in every file of the stored run."""

    def replace(old, new):
        files = [f for f in stored_run.rglob("*.*") if f.is_file() and old in f.read_text()]
        assert files
        for file in files:
            file.write_text(file.read_text().replace(old, new))

    return replace
