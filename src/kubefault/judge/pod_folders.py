"""Where a pod's path leads, by what the API has said. See also `perl/folders.pl` of the export."""

from kubefault.errors import unknown_word
from kubefault.judge.following import Latest, name_of
from kubefault.judge.history import History, Json
from kubefault.judge.paths import PodPath
from kubefault.judge.selection import uid_on_node

VOLUME_KINDS = ("persistentvolumeclaim", "persistentvolume")

# By the key in a volume's spec, the kubelet's name for its plugin.
_PLUGINS = {
    "emptyDir": "empty-dir", "configMap": "configmap", "secret": "secret",
    "projected": "projected", "downwardAPI": "downward-api", "gitRepo": "git-repo", "csi": "csi",
    "local": "local-volume", "nfs": "nfs", "iscsi": "iscsi", "fc": "fc",
}  # fmt: skip


class NoFolder(Exception):
    """Nobody can say where to look."""


class PodFolders:
    def __init__(self, path: PodPath, history: History) -> None:
        self._path, self._pods = path, Latest("pod", history)
        self._claims, self._volumes = (Latest(kind, history) for kind in VOLUME_KINDS)

    def meant(self) -> list[Json]:
        """Once all are deleted, the question is what they have left."""
        pods = self._pods.of(self._path.pod)
        return [seen.object for seen in [seen for seen in pods if not seen.deleted] or pods]

    def of(self, pod: Json) -> str | None:
        """It may begin with a role. A pod that is on no node has none."""
        volumes = {volume["name"]: volume for volume in pod["spec"].get("volumes", [])}
        if (name := self._path.volume) and name not in volumes:
            raise NoFolder(unknown_word("volume", name, volumes))
        if not node_of(pod):
            return None
        folder = f"$KUBELET_ROOT/pods/{uid_on_node(pod)}"
        if name:
            folder = self._of_volume(pod, volumes[name], folder)
        return f"{folder}/{self._path.path}" if self._path.path else folder

    def _of_volume(self, pod: Json, source: Json, folder: str) -> str:
        name = source["name"]
        if claim := claim_of(pod, source):
            name, source = self._bound_to(pod, claim)
        if "hostPath" in source:
            return str(source["hostPath"]["path"])
        plugin = next((_PLUGINS[key] for key in source if key in _PLUGINS), None)
        if plugin is None or source.get("volumeMode") == "Block":
            raise NoFolder("it is of a kind with no known folder")
        return f"{folder}/volumes/kubernetes.io~{plugin}/{name}" + "/mount" * (plugin == "csi")

    def _bound_to(self, pod: Json, claim: str) -> tuple[str, Json]:
        spec = self._claims.spec_of(claim, pod["metadata"]["namespace"])
        if not (volume := self._volumes.spec_of(name := spec.get("volumeName", ""))):
            raise NoFolder(f"the claim {claim} of {name_of(pod)} was never seen bound to a volume")
        return name, volume


def claim_of(pod: Json, volume: Json) -> str:
    """Empty if that volume of the pod has no claim."""
    if "ephemeral" in volume:
        return f"{pod['metadata']['name']}-{volume['name']}"
    return str(volume.get("persistentVolumeClaim", {}).get("claimName", ""))


def node_of(pod: Json) -> str:
    return str(pod["spec"].get("nodeName", ""))
