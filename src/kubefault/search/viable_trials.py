"""A search's edit can leave a draft that no run could pass, such as `node2` with no `nodes`."""

from collections.abc import Callable
from dataclasses import dataclass

from kubefault.scenario.model import Scenario
from kubefault.scenario.slips import slips_of
from kubefault.search.draft import Draft
from kubefault.search.symptoms import Symptoms, Trials


@dataclass(frozen=True)
class ViableTrials:
    """Such a draft is inconclusive at once. The loader would refuse it, and so end the search."""

    trials: Trials

    def screen(self, draft: Draft) -> Symptoms:
        return _if_viable(draft, self.trials.screen)

    def confirm(self, draft: Draft) -> Symptoms:
        return _if_viable(draft, self.trials.confirm)


def _if_viable(draft: Draft, run: Callable[[Draft], Symptoms]) -> Symptoms:
    for slip in slips_of(Scenario.model_validate(draft.data), project=None):
        if slip.is_fatal:
            return Symptoms("inconclusive", reason=slip.message)
    return run(draft)
