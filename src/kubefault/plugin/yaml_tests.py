"""Scenario files as pytest items: one for each variant on each lab."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from kubefault.errors import InvalidInput
from kubefault.plugin.options import lab_settings
from kubefault.plugin.reporting import LAB_TEST
from kubefault.plugin.running import LabTest, cases, fail_unless_passed
from kubefault.plugin.sources import source_of
from kubefault.run.plan import Plan
from kubefault.run.results import Identity
from kubefault.run.runner import Job
from kubefault.scenario.loader import load
from kubefault.scenario.requirements import NodeSetup
from kubefault.scenario.users_files import project_setup


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        setup = lab_settings(self.config).get("setup")
        try:
            variants = load(self.path, project_setup(Path(setup)) if setup else NodeSetup())
        except InvalidInput as error:
            raise self.CollectError(str(error)) from None
        for variant, scenario in variants.items():
            for case in cases(self.config, scenario.lab, scenario.reproduces, scenario.replaced):
                identity = Identity(
                    self.path.stem,
                    variant,
                    case.spec,
                    scenario.summary,
                    scenario.upstream,
                    source=source_of(self),
                )
                name = f"{identity.scenario}[{identity.parameters}{case.suffix}]"
                item = ScenarioItem.from_parent(self, name=name)
                job = Job(identity, Plan(scenario.steps, case.known_bugs), self.path)
                item.stash[LAB_TEST] = LabTest(item, job)
                for mark in [*map(self._registered, ["lab", *scenario.marks]), *case.marks]:
                    item.add_marker(mark)
                yield item

    def _registered(self, mark: str) -> pytest.MarkDecorator:
        known = {line.split(":")[0].split("(")[0].strip() for line in self.config.getini("markers")}
        if mark not in known:
            self.config.addinivalue_line("markers", f"{mark}: a mark of kubefault scenarios")
        decorator: pytest.MarkDecorator = getattr(pytest.mark, mark)
        return decorator


class ScenarioItem(pytest.Item):
    def runtest(self) -> None:
        test = self.stash[LAB_TEST]
        self.add_report_section("call", "scenario", test.attempts.job.identity.summary)
        fail_unless_passed(test.run_and_judge())

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
