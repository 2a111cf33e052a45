"""The pytest plugin. Every pytest run loads it, so it imports the library only for a lab test."""

import os
import re
from collections.abc import Generator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from kubefault.host.bundled import SCENARIOS
from kubefault.plugin.options import add_options, has_lab_settings, lab_settings, own_binaries
from kubefault.plugin.reporting import (
    CASE_PARAMETER,
    CHECKPOINTS,
    LAB_TEST,
    RESULTS,
    Reporter,
    junit_properties,
)
from kubefault.plugin.workers import labs_that_fit
from kubefault.scenario.sniff import SUFFIXES, is_scenario

if TYPE_CHECKING:
    from kubefault.node.node import Node
    from kubefault.run.python import Lab

_MARKS = {
    "lab": "runs on a kubefault VM; takes the keys of a scenario's `lab:`, and `reproduces`",
    "refresh": "a kubefault test of snap refreshes",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    for name, description in _MARKS.items():
        config.addinivalue_line("markers", f"{name}: {description}")
    lab_settings(config)
    own_binaries(config)
    config.pluginmanager.register(Reporter(config), Reporter.NAME)


@pytest.hookimpl(tryfirst=True)  # before an xdist worker says that it is done, and is ended
def pytest_sessionfinish(session: pytest.Session) -> None:
    if checkpoints := session.config.stash.get(CHECKPOINTS, None):
        checkpoints.close()


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() not in SUFFIXES or not is_scenario(file_path):
        return None
    from kubefault.plugin.yaml_tests import ScenarioFile

    return ScenarioFile.from_parent(parent, path=file_path)


@pytest.hookimpl(tryfirst=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if _is_lab_test(metafunc):
        from kubefault.plugin.python_tests import parametrize

        parametrize(metafunc)


def pytest_itemcollected(item: pytest.Item) -> None:
    if CASE_PARAMETER in getattr(getattr(item, "callspec", None), "params", ()):
        from kubefault.plugin.python_tests import adopt

        adopt(item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    test = item.stash.get(LAB_TEST, None)
    with test.running() if test else nullcontext():
        return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    if LAB_TEST not in pyfuncitem.stash:
        return None
    from kubefault.plugin.python_tests import call_and_judge

    call_and_judge(pyfuncitem)
    return True


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> int | None:
    """xdist asks before anything is collected, so only a `--lab-*` setting marks a run as ours."""
    is_ours = has_lab_settings(config) or str(SCENARIOS) in config.args
    return (
        labs_that_fit() if is_ours and "PYTEST_XDIST_AUTO_NUM_WORKERS" not in os.environ else None
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if (test := item.stash.get(LAB_TEST, None)) is not None:
        # An attribute of the report, because that is what xdist carries to the controller.
        setattr(report, RESULTS, results := test.results_for(call, report))
        if results and "kept" in results[-1]:
            item.session.shouldfail = "stopping, because a lab was kept"
        if results:
            item.user_properties += junit_properties(results[-1])
        elif call.when == "teardown" and test.results:
            item.config.pluginmanager.getplugin(Reporter.NAME).tell_allure(test.results[-1])
    return report


@pytest.fixture
def lab(request: pytest.FixtureRequest) -> "Lab":
    """A restored cluster, for a test marked `lab`."""
    return _lab_for(request)


@pytest.fixture
def node(request: pytest.FixtureRequest) -> "Node":
    """The first node of the lab, for a test marked `lab`."""
    return _lab_for(request).node()


def _lab_for(request: pytest.FixtureRequest) -> "Lab":
    if LAB_TEST not in request.node.stash:
        pytest.fail(f"the fixture `{request.fixturename}` needs @pytest.mark.lab", pytrace=False)
    from kubefault.plugin.python_tests import lab_of

    return lab_of(request.node)


def _is_lab_test(metafunc: pytest.Metafunc) -> bool:
    """A project may have a mark `lab` of its own, and fixtures by our names."""
    marks = list(metafunc.definition.iter_markers("lab"))
    owner = {name: found[-1].func.__module__ for name, found in metafunc._arg2fixturedefs.items()}
    if not marks or __name__ in (owner.get("lab"), owner.get("node")):
        return bool(marks)
    # In doubt the test is ours, because testinfra's `host` would act on the user's own machine.
    declared = [line for line in metafunc.config.getini("markers") if re.match(r"lab\b", line)]
    is_theirs = ("lab" in owner or len(declared) > 1) and not any(mark.kwargs for mark in marks)
    return owner.get("host") == "testinfra.plugin" and not is_theirs
