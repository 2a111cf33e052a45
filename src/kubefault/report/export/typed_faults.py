"""A fault as a maintainer would bring it about: in words, and as commands where a few do it."""

import inspect
import shlex
from dataclasses import dataclass

from kubefault import faults
from kubefault.faults.traps import When
from kubefault.judge.paths import PodPath, without_role
from kubefault.judge.selection import Selection
from kubefault.node.layout import Layout
from kubefault.report.export.bash import command, fed
from kubefault.scenario.steps import FaultStep


@dataclass(frozen=True)
class TypedFault:
    """`words` are an order, such as "kill containerd". With no `commands`, it takes the script."""

    words: str
    commands: str = ""
    undo: str = ""


def typed_fault(step: FaultStep, layout: Layout) -> TypedFault:
    typed = _on_services(step.fault, layout) or _on_pods(step) or _on_the_node(step.fault, layout)
    typed = typed or TypedFault(_described(step.fault))
    if step.trap:
        return TypedFault(f"{typed.words} as {_moment(step, step.trap, layout)}", undo=typed.undo)
    if line := getattr(step.fault, "on_log", None):
        return TypedFault(f"{typed.words} as soon as a log line matches {line!r}", undo=typed.undo)
    return typed


def kubectl_words(selection: Selection) -> list[str]:
    which = [selection.name] if selection.name else ["-l", str(selection.selector)]
    namespace = ["-n", selection.namespace] * (selection.namespace != "default")
    return [selection.kind, *which, *namespace]


def short_unit(role_or_name: str, layout: Layout) -> str:
    return layout.unit(role_or_name).removesuffix(".service")


def _on_services(fault: faults.Fault, layout: Layout) -> TypedFault | None:
    match fault:
        case faults.RestartService() | faults.StopService():
            unit = short_unit(fault.unit, layout)
            verb = "restart" if isinstance(fault, faults.RestartService) else "stop"
            words, line = f"{verb} {unit}", command("systemctl", verb, unit)
            undo = command("systemctl", "start", unit) * (verb == "stop")
        case faults.SnapRefresh(file=None):
            snap, undo = layout.snap_name, ""
            words = f"refresh the {snap} snap"
            source = {"--channel": fault.channel, "--revision": fault.revision}
            if options := [f"{name}={value}" for name, value in source.items() if value]:
                line = command("snap", "refresh", "--amend", "--classic", snap, *options)
            else:
                line = (
                    f'cp "/var/lib/snapd/snaps/{snap}_$(readlink /snap/{snap}/current).snap" '
                    "/var/tmp/again.snap\nsnap install --dangerous --classic /var/tmp/again.snap"
                )
            line += " --no-wait" * (not fault.wait)
        case faults.ConfigureService():
            unit = short_unit(fault.unit, layout)
            settings = [f"{key}={value}" for key, value in fault.settings.items()]
            add, remove = _drop_in(layout.unit(fault.unit), settings)
            restart = command("systemctl", "restart", unit)
            words = f"restart {unit} with {', '.join(settings)}"
            return TypedFault(words, f"{add}\n{restart}", f"{remove}\n{restart}")
        case _:
            return None
    if fault.kill_mode:
        add, remove = _drop_in(layout.unit(fault.unit), [f"KillMode={fault.kill_mode}"])
        words, line = f"{words} with KillMode={fault.kill_mode}", f"{add}\n{line}\n{remove}"
    return TypedFault(words, line, undo)


def _drop_in(unit: str, settings: list[str]) -> tuple[str, str]:
    """The commands that add it, and those that take it away."""
    folder, reload = f"/etc/systemd/system/{unit}.d", "systemctl daemon-reload"
    file = shlex.quote(f"{folder}/zz-bug.conf")
    lines = command("printf", r"%s\n", "[Service]", *settings)
    return f"{command('mkdir', '-p', folder)}\n{lines} >{file}\n{reload}", f"rm {file}\n{reload}"


def _on_pods(step: FaultStep) -> TypedFault | None:
    match fault := step.fault:
        case faults.DeletePod(grace_period=grace):
            options = [f"--grace-period={grace}"] * (grace is not None) + ["--force"] * (grace == 0)
            line = command("kubectl", "delete", *kubectl_words(fault.pod), "--wait=false", *options)
            return TypedFault(f"delete {fault.pod}", line)
        case faults.Evict(pod=Selection(name=str(name), namespace=namespace), grace_period=grace):
            options = [f',"deleteOptions":{{"gracePeriodSeconds":{grace}}}'] * (grace is not None)
            kind = '"apiVersion":"policy/v1","kind":"Eviction"'
            body = f'{{{kind},"metadata":{{"name":"{name}"}}{"".join(options)}}}'
            path = f"/api/v1/namespaces/{namespace}/pods/{name}/eviction"
            create = command("kubectl", "create", "--raw", path, "-f", "-")
            return TypedFault(f"evict {fault.pod}", f"{command('echo', body)} | {create}")
        case faults.Drain():
            line = f"kubectl drain {step.node} --ignore-daemonsets --delete-emptydir-data --force"
            line += " &" * (not fault.wait)
            return TypedFault(f"drain {step.node}", line, f"kubectl uncordon {step.node}")
    return None


def _on_the_node(fault: faults.Fault, layout: Layout) -> TypedFault | None:
    match fault:
        case faults.KillProcess() | faults.FreezeProcess():
            kills = isinstance(fault, faults.KillProcess)
            name = _process(fault.process, layout)
            words = f"{'kill' if kills else 'freeze'} {name}"
            if fault.pod or fault.process == "shim":
                return TypedFault(words + f" of {fault.pod}" * bool(fault.pod))
            # The kernel keeps 15 characters of a name.
            pattern = "kubelet|kubelite" if name == "kubelet" and layout.snap_name else name[:15]
            send = f"pkill -{{}} -xo {shlex.quote(pattern)}".format
            return TypedFault(words, send("KILL" if kills else "STOP"), send("CONT") * (not kills))
        case faults.Reboot():
            return TypedFault("reboot the node", "systemctl reboot")
        case faults.CutPower():
            return TypedFault("reset the node, with no sync", "echo b >/proc/sysrq-trigger")
        case faults.SetSysctl():
            setting = f"{fault.key}={fault.value}"
            return TypedFault(f"set {setting}", command("sysctl", "-w", setting))
        case faults.StepClock():
            by = round(fault.by if fault.direction == "forward" else -fault.by)
            step = 'date -s "@$(($(date +%s) {:+}))"'.format
            words = f"step the clock {fault.direction} by {abs(by)} s, with time sync stopped"
            return TypedFault(words, step(by), step(-by))
        case faults.RemoveFile(file=str(file)):
            path = without_role(file, layout.environment)
            return TypedFault(f"remove {path}", command("rm", path))
        case faults.WriteFile(file=str(file)):
            path = without_role(file, layout.environment)
            return TypedFault(f"write to {path}", writing(path, fault.content, fault.how))
        case faults.DisturbRegistry():
            return TypedFault(f"{fault.mode} each image pull after {fault.after} bytes")
        case faults.Shell():
            return TypedFault("run a command that breaks the node", fault.run, fault.undo or "")
    return None


def writing(path: str, content: str, how: str = "write") -> str:
    folder = command("mkdir", "-p", path.rpartition("/")[0] or "/")
    return f"{folder}\n" + fed(
        f"cat {'>>' if how == 'append' else '>'}{shlex.quote(path)}", content
    )


def _described(fault: faults.Fault) -> str:
    """From the first sentence of its class's own description, and its parameters."""
    said = " ".join(inspect.cleandoc(type(fault).__doc__ or "").split())
    said = said.partition(". ")[0].removesuffix(".") or f"bring about the fault {fault.name}"
    values = dict(fault)
    given = [
        f"{name}: {values[name] if isinstance(values.get(name), Selection | PodPath) else value}"
        for name, value in fault.plain().items()
    ]
    return said[0].lower() + said[1:] + f" ({', '.join(given)})" * bool(given)


def _moment(step: FaultStep, trap: When, layout: Layout) -> str:
    if trap.journal:
        return f"{short_unit(trap.unit, layout)} logs {trap.journal!r}"
    who = "it" if step.strikes_the_held else _process(trap.process or "", layout)
    does = f"enters {trap.enters}" if trap.enters else f"returns from {trap.returns}"
    return f"{who} {does}" + f", at call {trap.hit}" * (trap.hit > 1)


def _process(role: str, layout: Layout) -> str:
    roles = {"runtime": layout.runtime.process, "shim": "the shim", "container": "the container"}
    return roles.get(role, role)
