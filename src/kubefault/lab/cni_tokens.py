"""A CNI plugin's token must last as long as the snapshot that holds it.

Calico's lasts a day, and is renewed on a timer that stands still between a snapshot and its
restore. With a token that has expired, no new pod gets a network.
"""

import base64
import json
import time

from kubefault.node.node import Node
from kubefault.record.api import Api

_FIND = r"""grep -rIhoE 'eyJ[-_[:alnum:]]+\.eyJ[-_[:alnum:]]+\.[-_[:alnum:]]+' "$CNI_CONF_DIR/" """
_REPLACE = """grep -rIlZF -- "$OLD" "$CNI_CONF_DIR/" | xargs -0 sed -i "s/$OLD/$NEW/g" """
_ACCOUNT = "system:serviceaccount:"


def prolong_cni_tokens(node: Node, api: Api, seconds: int) -> None:
    for token in set(node.run(_FIND).stdout.split()):
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        expires = claims.get("exp", float("inf"))
        if claims.get("sub", "").startswith(_ACCOUNT) and expires < time.time() + seconds:
            namespace, name = claims["sub"].removeprefix(_ACCOUNT).split(":")
            path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token"
            granted = api.create(path, {"spec": {"expirationSeconds": 2 * seconds}})
            node.must(_REPLACE, env={"OLD": token, "NEW": granted["status"]["token"]})
