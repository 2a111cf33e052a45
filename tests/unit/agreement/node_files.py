"""What probes and the reader of logs find on a node of the made-up cluster."""

import re

from agreement.world import uid_of

CONTAINER = "main"
_HERE = "$WORLD/$MOMENT"
_REDIRECTED = {
    "file=$PLACE": f"file={_HERE}/root$PLACE",
    "/proc/self/mountinfo": f'"{_HERE}/mountinfo"',
    "/run/netns /var/lib/cni/networks": f'"{_HERE}/netns" "{_HERE}/leases"',
    '"$RUNTIME_CONFIG"\n': f'"{_HERE}/runtime.toml"\n',
    '"${KUBECONFIG:-/root/.kube/config}"': f'"{_HERE}/kubeconfig"',
    "'/var/log/pods'": '"$ENV{WORLD}/$ENV{MOMENT}/logs"',
    "-f1 /proc/uptime": f'-f1 "{_HERE}/uptime"',
    "now _ </proc/uptime": f'now _ <"{_HERE}/uptime"',
    '"/proc/$(<"$1.pid")/cmdline"': '"$1.cmdline"',
    # Each look starts a reader for that second, and together they pass for one.
    'print "began\\n";': "",
    "while (rest());": "while (0);",
}


def redirected(script):
    for real, stand_in in _REDIRECTED.items():
        script = script.replace(real, stand_in)
    return script


def store_node_files(folder, so_far):
    now = so_far[-1]
    files = {f"root{_spelt_out(path)}": text for path, text in now.files.items()}
    points = ["/", *mount_points(now)]
    files["mountinfo"] = "".join(f"9 1 0:9 /data {p} rw shared:1 - tmpfs x rw\n" for p in points)
    files["staging"] = "".join(f"{path}\n" for path in staging_folders(now))
    files |= {f"units/{unit}.service": state for unit, state in now.units.items() if state}
    files |= {f"metrics/{source}": text for source, text in now.metrics.items()}
    files["kubeconfig"] = "users:\n- user: {token: 'made-up'}\n"
    files["runtime.toml"] = "[debug]\naddress = '/run/debug'\n"
    files["runtime.toml"] += '[metrics]\n  address = ":1338"\n' * ("runtime" in now.metrics)
    files |= {f"{source}-is-down": "" for source in now.down}
    files["starts"] = "".join(
        f'{{"INVOCATION_ID":"{run}","__REALTIME_TIMESTAMP":"{at * 10**16 + 1}"}}\n'
        for at, moment in enumerate(so_far)
        for run in moment.started
    )
    for at, moment in enumerate(so_far):
        for pod, lines in moment.printed.items():
            log = f"logs/default_{pod}_{uid_of(pod)}/{CONTAINER}/0.log"
            dates = (f"{2200 if at else 2000}-01-01T00:{at:02}:{n:02}Z" for n in range(60))
            records = (f"{next(dates)} stdout F {line}\n" for line in lines)
            files[log] = files.get(log, "") + "".join(records)
    for name, text in files.items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)


def mount_points(moment):
    return [_spelt_out(point).replace(" ", r"\040") for point in moment.mounts]


def staging_folders(moment):
    staging = "/var/lib/kubelet/plugins/kubernetes.io/csi/volumeDevices/staging"
    return [f"{staging}/{volume}" for volume in moment.staged]


def _spelt_out(path):
    path = re.sub(r"(?<=/)@(\w+)$", lambda pod: uid_of(pod[1]), path)
    return re.sub(r"^@(\w+)", lambda pod: f"/var/lib/kubelet/pods/{uid_of(pod[1])}", path)
