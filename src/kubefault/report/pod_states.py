"""A pod's state in a few words."""

from kubefault.judge.history import Json


def pod_state(pod: Json) -> str:
    """Much as `kubectl get pods` shows it."""
    containers = pod["status"].get("containerStatuses", [])
    reasons = [
        state["reason"] for c in containers for state in c["state"].values() if "reason" in state
    ]
    if "deletionTimestamp" in pod["metadata"]:
        reasons = ["Terminating"]
    state = reasons[0] if reasons else pod["status"]["phase"]
    restarts = sum(container["restartCount"] for container in containers)
    return f"{state}, {restarts} restart{'s' * (restarts > 1)}" if restarts else str(state)
