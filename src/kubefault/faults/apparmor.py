"""Faults that act on AppArmor's loaded policy."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from kubefault.faults.base import Fault
from kubefault.judge.selection import Pods
from kubefault.schema import OneOrMore, matching

# These end up inside a profile, where anything else would be read as policy.
ProfileName = Annotated[str, matching(r"\w[\w.-]*", "a profile's name")]
Label = Annotated[str, matching(r"[\w./*-]+", "an AppArmor label")]
SignalName = Annotated[str, matching(r"[a-z][a-z0-9+]*", "a signal's name, such as kill or term")]

_POLICY = Path(__file__).with_name("apparmor.sh")


class DenySignals(Fault):
    """Confine a process of a pod so that signals do not reach it. Proof: a kernel denial."""

    name = "deny-signals"
    script = Path(__file__).with_name("deny-signals.sh")
    helpers = (_POLICY,)

    pod: Pods = Field(description="The pod.")
    target: Literal["container", "stray"] = Field(
        "container",
        description="Replace the profile of its container, and so of all that share that profile; "
        "or start a confined process in its cgroup.",
    )
    peer: Label = Field("any", description="The sender: `kubelet`, `runtime`, `any` or a label.")
    signals: Annotated[list[SignalName], OneOrMore] = Field([], description="All, if empty.")
    rule: Literal["deny", "omit"] = Field(
        "deny", description="An explicit deny, or merely no rule that allows the peer."
    )
    profile: ProfileName = Field("kubefault-stray", description="The stray process's profile.")


class UnloadProfile(Fault):
    """Unload a profile from the kernel. Proof: the kernel no longer lists it."""

    name = "unload-profile"
    script = Path(__file__).with_name("unload-profile.sh")
    helpers = (_POLICY,)

    profile: ProfileName = Field(description="A profile that is loaded.")
