"""How many trials it takes to believe that a bug does not show."""

from kubefault.scenario.model import Scenario

# A bug that shows every second time is then missed once in eight.
HOLDS_IF_FLAKY = 3


def is_race(scenario: Scenario) -> bool:
    return any(bug.sometimes for bug in scenario.reproduces)


def tries_for(*, is_flaky: bool) -> int:
    return HOLDS_IF_FLAKY if is_flaky else 1
