import json

import pytest

from kubefault.images.cache import cache_root


@pytest.fixture
def real_cache():
    return cache_root()


@pytest.fixture
def project(real_cache, pytester, monkeypatch):
    """An empty project. pytester moves HOME, so the cache is found first and then named."""
    monkeypatch.setenv("KUBEFAULT_CACHE", str(real_cache))
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    return pytester


@pytest.fixture
def run_project(project):
    """Runs pytest in the project, and returns its exit status and the results in summary.json."""

    def run(*arguments):
        status = project.runpytest_subprocess(*arguments, timeout=1800).ret
        summary = json.loads((project.path / "reports/latest/summary.json").read_text())
        return status, summary["results"]

    return run
