"""What the lab called things, as a stock node finds them."""

import re
from collections.abc import Callable

from kubefault.judge.paths import PodPath
from kubefault.judge.selection import Selection
from kubefault.report.export.bash import code, command, outside_code

FIRST_NODE = "node1"


def with_real_names(text: str) -> str:
    """Everywhere, as the shell function of this name does, so that what was equal stays equal."""
    return outside_code(text, lambda plain: re.sub(r"\bnode([1-9]\d*)\b", _real_name, plain))


def _real_name(found: re.Match[str]) -> str:
    # Where the lab had no such node, it is a word like any other.
    variable = f"NODE{found[1]}_NAME"
    return code(f"${variable}" if found[0] == FIRST_NODE else f"${{{variable}:-{found[0]}}}")


def on(node: str) -> list[str]:
    """The words before a command that is meant for this node."""
    return [] if node == FIRST_NODE else ["on", node]


def objects(selection: Selection) -> str:
    """As kubectl's arguments. Always a list, so that no object is no error."""
    selector = selection.selector and selection.selector.replace(" ", "")
    chosen = f"-l {selector}" if selector else f"--field-selector metadata.name={selection.name}"
    return with_real_names(f"{selection.kind} -n {selection.namespace} {chosen}")


def pod_path_words(path: PodPath) -> list[str]:
    return [objects(path.pod), path.volume or "", with_real_names(path.path or "")]


def pod_path_on(node: str) -> Callable[[PodPath], str]:
    """For a fault on that node. The script finds the path when the fault's turn has come."""
    return lambda path: code(f"$({command(*on(node), 'pod_path', *pod_path_words(path))})")
