"""What the lab called things, as a stock node finds them."""

import re

from kubefault.judge.selection import Selection
from kubefault.report.export.bash import code

LAB_NODE = "node1"


def for_this_node(text: str) -> str:
    """Everywhere, as the shell function of this name does, so that what was equal stays equal."""
    return re.sub(rf"\b{LAB_NODE}\b", code("$NODE_NAME"), text)


def objects(selection: Selection) -> str:
    """As kubectl's arguments. Always a list, so that no object is no error."""
    selector = selection.selector and selection.selector.replace(" ", "")
    chosen = f"-l {selector}" if selector else f"--field-selector metadata.name={selection.name}"
    return for_this_node(f"{selection.kind} -n {selection.namespace} {chosen}")
