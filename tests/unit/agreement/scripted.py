"""The lines of an exported script that only look, run against stand-ins for a node's programs."""

import json
import os
import re
import subprocess
from pathlib import Path

from agreement.node_files import redirected, store_node_files
from agreement.world import KINDS, moments_of, nodes_of, requests_of
from kubefault.judge.selection import Selection

NODE_NAME = "worker-7.example"
# One has the name that another had in the lab, so it must not be replaced twice.
NAMES = {"node1": NODE_NAME, "node2": "node3", "node3": "node10"}
_HERE = Path(__file__).parent
_ONLY_LOOKS = re.compile(
    r"(?m)^(?:follow_named_objects$|(?:(?:on \w+ )?note_\w+|watch_from_now|check) .*)"
)
_FOLLOWED = re.compile(r"(?m)^ +follow (.*)")
_ASKED = re.compile(r"(\w+) -n ([\w-]+) (?:-l (\S+)|--field-selector metadata\.name=(\S+))")


def lines_that_look(script):
    """With the stand-in for the fault where its step was."""
    steps = script.partition("\nsteps() {\n")[2].partition("\n}\n")[0]
    before, _, after = steps.partition("run 120 the_fault")
    return [*_ONLY_LOOKS.findall(before), "the_fault", *_ONLY_LOOKS.findall(after), "conclude"]


def run_against(case, script, lines, folder, **variables):
    definitions, call, _ = script.rpartition('\nstart "$@"\nsteps\n')
    assert call, "the script must not get as far as its steps"
    selections, names = _selections_in(script), {node: NAMES[node] for node in nodes_of(case)}
    for node in names:
        moments, last = moments_of(case, node)
        for at in range(len(moments)):
            _store(folder / f"world/{node}/{at}", moments[: at + 1], selections, names)
            _store_background(folder / f"world/{node}/{at}", moments[: at + 1], folder / "seen")
    # Each node's stand-in has the lab's name for its boot ID, and that is in its address too.
    listed = [f"{name} {node} {node}.invalid fd00::1\n" for node, name in names.items()]
    (folder / "world/nodes").write_text("".join(reversed(listed)))
    text = "\n".join([redirected(definitions), (_HERE / "stand-ins.sh").read_text(), *lines])
    (folder / "looks.sh").write_text(text)
    (folder / "seen").mkdir()
    environment = os.environ | variables
    environment |= {"WORK": str(folder), "SEEN": f"{folder}/seen"}
    environment |= {"WORLD": f"{folder}/world/node1", "ASKED": "node1", "LAST_MOMENT": str(last)}
    environment["PATH"] = f"{_HERE / 'bin'}:{environment['PATH']}"
    command = ["bash", folder / "looks.sh"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=90)


def _selections_in(script):
    """By kubectl's arguments, what each covers."""
    followed = subprocess.run(
        ["bash", "-c", "\n".join(f"echo {word}" for word in _FOLLOWED.findall(script))],
        env=os.environ | {"NODE1_NAME": NODE_NAME}, capture_output=True, text=True, check=True,
    )  # fmt: skip
    selections = {"pod -n default": ("Pod", None), "events -A": ("Event", None)}
    selections["persistentvolumeclaim -n default"] = "PersistentVolumeClaim", None
    selections["persistentvolumeclaim -A"] = "PersistentVolumeClaim", None
    selections["pods -A"] = "Pod", None
    selections["persistentvolume"] = "PersistentVolume", None
    for found in _ASKED.finditer(followed.stdout):
        kind, namespace, selector, name = found.groups()
        selection = Selection(kind=kind, namespace=namespace, selector=selector, name=name)
        selections[found[0]] = KINDS[kind], selection
    return selections


def _store_background(folder, so_far, seen):
    """What a client and a trap would have written by then."""
    now, files = so_far[-1], {"uptime": f"{99 + len(so_far)}.00 0\n"}
    if now.sent is not None:
        sent = [request for each in enumerate(so_far) for request in requests_of(*each)]
        files["seen/traffic/shop"] = "".join(f"{100 + at:.2f} 0.00 {why}\n" for at, why in sent)
        files["seen/shop.origin"] = "node1\n"
        is_gone = "client" in now.down
        files["seen/traffic/shop.cmdline"] = "other" if is_gone else f"{seen}/traffic/shop.pl"
    files |= {"seen/kill.trap": "1\n"} if now.trap else {}
    files |= {"seen/struck.1": "0\n"} if now.trap == "struck" else {}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def _watch_line(change, item):
    return json.dumps({"type": change, "object": item}, separators=",:") + "\n"


def _store(folder, so_far, selections, names):
    def real(text):
        return re.sub(r"\bnode\d\b", lambda found: names.get(found[0], found[0]), text)

    now = so_far[-1]
    renamed = real(json.dumps([now.objects, now.changes]))
    objects, changes = json.loads(renamed)
    renewed = sum("kubelet" not in moment.down for moment in so_far)
    lease = f"get lease -n kube-node-lease --field-selector metadata.name={NODE_NAME}"
    answers = {lease: json.dumps({"items": [{"spec": {"renewTime": str(renewed)}}]})}
    for asked, (kind, selection) in selections.items():

        def covers(item, kind=kind, selection=selection):
            return item["kind"] == kind and (selection is None or selection.covers(item))

        answers[f"get {asked}"] = json.dumps({"items": list(filter(covers, objects))}, indent=4)
        answers[f"get {asked} --watch --output-watch-events"] = "".join(
            _watch_line(change, item) for change, item in changes if covers(item)
        )
    files = {re.sub(r"[^A-Za-z0-9]", "_", asked): text for asked, text in answers.items()}
    files |= {} if "node" in now.down else {"processes": now.processes}
    files["pod-uids"] = "".join(
        f"{metadata.get('deletionTimestamp', '')} {metadata['uid']}\n"
        for metadata in (item["metadata"] for item in objects)
    )
    files["event-changes"] = "".join(
        f"{item['metadata']['resourceVersion']} {_watch_line(change, item)}"
        for moment in so_far
        for change, item in json.loads(real(json.dumps(moment.changes)))
        if item["kind"] == "Event"
    )
    files["directories"] = "".join(f"/kubelet/pods/{uid}\n" for uid in now.left_by)
    files["journal"] = "".join(
        f"{at * 10**10} {real(line)}\n"
        for at, moment in enumerate(so_far)
        for line in moment.logged
    )
    store_node_files(folder, so_far)
    for name, text in files.items():
        (folder / name).write_text(text)
