"""A fault whose class is not known here, such as one from a Python test, as its history has it."""

from dataclasses import replace
from typing import Any, cast

from pydantic import ValidationError

from kubefault.faults.base import Fault, Phase, Target
from kubefault.judge.history import FaultBegan, History, StepBegan
from kubefault.judge.paths import PodPath
from kubefault.judge.selection import Selection
from kubefault.node.layout import Layout
from kubefault.report.export.stock import StockLab
from kubefault.report.steps import RanStep
from kubefault.scenario.steps import FaultStep


def with_recorded_faults(steps: list[RanStep], history: History) -> list[RanStep]:
    injected = {began.index: began for began in history.of(FaultBegan)}
    written = {began.index: began.step for began in history.of(StepBegan)}

    def completed(ran: RanStep) -> RanStep:
        if ran.step is not None or ran.index not in injected:
            return ran
        own = {k: v for k, v in written[ran.index].items() if k in FaultStep.model_fields}
        parameters = {k: v for k, v in written[ran.index].items() if k not in own}
        layout = StockLab.of(history).recorded_layout
        fault = _as_recorded(injected[ran.index], parameters, layout)
        return replace(ran, step=FaultStep.model_validate(own | {"fault": fault}))

    return list(map(completed, steps))


def _as_recorded(began: FaultBegan, parameters: dict[str, Any], lab: Layout) -> Fault:
    class RecordedFault(Fault):
        name = began.name

        def plain(self) -> dict[str, Any]:
            return parameters

        def scripts(self) -> dict[Phase, str]:
            return cast(dict[Phase, str], began.scripts)

        def environment(self, target: Target) -> dict[str, str]:
            variables = {}
            for name, value in began.environment.items():
                parameter = name.removesuffix("_UID").lower()
                if name.endswith("_UID") and parameter in parameters:
                    pods = Selection.model_validate(parameters[parameter])
                    variables[name] = target.pod_uid(pods)
                elif (path := _pod_path_in(parameters.get(name.lower()))) is not None:
                    variables[name] = target.pod_path(path)
                elif name != "STATE":
                    variables[name] = _moved(value, lab, target.layout)
            return variables

    return RecordedFault()


def _pod_path_in(parameter: Any) -> PodPath | None:
    try:
        return PodPath.model_validate(parameter)
    except ValidationError:
        return None


def _moved(value: str, lab: Layout, stock: Layout) -> str:
    """A unit or a path of the lab's layout may have another name on a stock node."""
    for name, old in lab.environment.items():
        if old and (value == old or (old.startswith("/") and value.startswith(f"{old}/"))):
            return stock.environment[name] + value.removeprefix(old)
    return value
