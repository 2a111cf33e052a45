"""What to change in a scenario, for a cause that is only something which its lab lacks."""

import re

from kubefault.judge.history import Began, FaultBegan, History, StepBegan, TrapSet
from kubefault.judge.pod_causes import Cause

# With no name server configured, Go asks the machine itself.
_NO_NAME_SERVER = re.compile(r"lookup \S+ on (\[::1\]|127\.0\.0\.1):53")
_NO_CLASS = re.compile(r'no storage class is set|storageclass\S* "(.*)" not found')
_NO_RESOURCE = re.compile(r"Insufficient ([\w.-]+/[\w.-]*\w)")
_LABS_CLASS, _LABS_DEVICE = "lab", "devices.lab/device"


def remedy_for(cause: Cause, history: History) -> str:
    addons = addons_of(history)
    if cause.unpulled:
        return _for_an_image(cause, history)
    if no_class := _NO_CLASS.search(cause.message):
        steps = ["add `addons: [storage]` to `lab:`"] * ("storage" not in addons)
        if no_class[1] not in (None, _LABS_CLASS) or (not steps and not no_class[1]):
            steps.append(f"give the claim `storageClassName: {_LABS_CLASS}`")
        return ", and ".join(steps)
    if (lacking := _NO_RESOURCE.search(cause.message)) and not has_had_a_fault(history):
        steps = ["add `addons: [devices]` to `lab:`"] * ("devices" not in addons)
        steps += [f"ask for the lab's own `{_LABS_DEVICE}`"] * (lacking[1] != _LABS_DEVICE)
        return ", and ".join(steps)
    return ""


def is_for_want_of_a_network(cause: Cause, history: History) -> bool:
    labs = [began.lab for began in history.of(Began)]
    is_built_here = any(
        lab.get("provider") == "qemu" and lab.get("os", "").startswith("debian") for lab in labs
    )
    return is_built_here and bool(cause.unpulled and _NO_NAME_SERVER.search(cause.message))


def addons_of(history: History) -> list[str]:
    return [name for b in history.of(Began) for name in (b.settings or {}).get("addons", [])]


def has_had_a_fault(history: History) -> bool:
    """In a control, a stand-in counts."""
    causes = [step for step in history.of(StepBegan) if step.role]
    return any([history.of(FaultBegan), history.of(TrapSet), causes])


def _for_an_image(cause: Cause, history: History) -> str:
    assert cause.unpulled is not None
    policy, has_registry = cause.unpulled.get("imagePullPolicy"), "registry" in addons_of(history)
    add = f"add `images: [{cause.unpulled['image']}]` to `lab:`"
    if policy == "Never":
        return "" if has_registry or has_had_a_fault(history) else add
    # A pull that the lab's registry does not answer goes on to the network, and fails there.
    if not is_for_want_of_a_network(cause, history) or (has_registry and has_had_a_fault(history)):
        return ""
    if policy == "Always" and not has_registry:
        add += ", and set `imagePullPolicy: IfNotPresent`"
    return f"this guest has no network: {add}"
