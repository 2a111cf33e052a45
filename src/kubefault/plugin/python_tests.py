"""Python tests with the mark `lab`."""

import inspect
from functools import cache, partial

import pytest
from pydantic import Field, ValidationError

from kubefault.host.digests import file_sha256
from kubefault.node.host import testinfra_host
from kubefault.plugin.reporting import CASE_PARAMETER, LAB_TEST
from kubefault.plugin.running import Case, LabTest, cases, fail_unless_passed
from kubefault.plugin.sources import source_of
from kubefault.run.functions import Function
from kubefault.run.plan import Plan
from kubefault.run.python import Lab
from kubefault.run.results import Identity
from kubefault.run.runner import Job
from kubefault.scenario.model import KnownBugs
from kubefault.scenario.requirements import Requirements
from kubefault.scenario.users_files import BadSetup, anchored
from kubefault.schema import first_problem


class _LabMark(Requirements):
    reproduces: KnownBugs = Field([])


def parametrize(metafunc: pytest.Metafunc) -> None:
    if inspect.iscoroutinefunction(metafunc.function):
        pytest.fail(f"{metafunc.definition.nodeid}: a lab test cannot be async", pytrace=False)
    mark = _read_mark(metafunc)
    parameters = [
        pytest.param(case, id=case.spec.label + case.suffix, marks=case.marks)
        for case in cases(metafunc.config, mark, mark.reproduces)
    ]
    metafunc.fixturenames.append(CASE_PARAMETER)
    metafunc.parametrize(CASE_PARAMETER, parameters)
    if "_testinfra_host" in metafunc.fixturenames:
        # Left alone, testinfra would run the test's commands on the user's own machine.
        metafunc.fixturenames.remove("_testinfra_host")
        metafunc.parametrize("host", [pytest.param(None, id=pytest.HIDDEN_PARAM)])


def adopt(item: pytest.Item) -> None:
    assert isinstance(item, pytest.Function)
    case = item.callspec.params[CASE_PARAMETER]
    assert isinstance(case, Case)
    variant = item.callspec.id.removeprefix(case.spec.label + case.suffix).strip("-")
    summary = (inspect.getdoc(item.function) or "").partition("\n\n")[0]
    identity = Identity(
        item.originalname, variant or None, case.spec, summary, source=source_of(item)
    )
    job = Job(identity, Plan(known_bugs=case.known_bugs), python_file=item.path)
    item.stash[LAB_TEST] = LabTest(item, job, code=file_sha256(item.path))
    if item.callspec.params.get("host", False) is None:
        item.callspec.params["host"] = testinfra_host(cache(lab_of(item).node))


def lab_of(item: pytest.Item) -> Lab:
    return Lab(lambda: item.stash[LAB_TEST].attempts.current.take, item.path.parent)


def call_and_judge(item: pytest.Function) -> None:
    test = item.stash[LAB_TEST]
    call = partial(item.obj, **{name: item.funcargs[name] for name in item._fixtureinfo.argnames})
    fixtures_steps = list(test.attempts.current.first.steps)
    failures, exits = (pytest.fail.Exception,), (pytest.skip.Exception, pytest.xfail.Exception)
    plays: list[Function] = []

    def new_play() -> Function:
        plays.append(Function(call, item.path, fixtures_steps, failures, exits))
        return plays[-1]

    result = test.run_and_judge(new_play)
    if (raised := plays[-1].raised) is not None:
        raised.add_note(f"{result['verdict']}: {result['reason']}")
        raise raised
    fail_unless_passed(result)


def _read_mark(metafunc: pytest.Metafunc) -> _LabMark:
    """Marks on the function override those on its class and its module, key by key."""
    definition = metafunc.definition
    marks = list(definition.iter_markers("lab"))
    settings = {key: value for mark in reversed(marks) for key, value in mark.kwargs.items()}
    try:
        if not any(mark.args for mark in marks):
            return _LabMark.model_validate(anchored(settings, definition.path.parent))
        why = "it takes keywords only"
    except BadSetup as error:
        why = str(error)
    except ValidationError as error:
        why = first_problem(error)[1]
    pytest.fail(f"{definition.nodeid}: @pytest.mark.lab: {why}", pytrace=False)
