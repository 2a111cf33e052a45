"""One server on loopback for all of them."""

import re
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from cloud.image import published_image
from cloud.registry import MANIFEST, registry
from cloud.releases import checksums
from kubefault.guests.conda import kubernetes_binaries

# Always the same, because the URL is part of a snapshot's name.
PORT = 18632


def routes(version):
    """For each pattern of a path, the folder that has the file which its group names."""
    binaries, release = kubernetes_binaries(version), f"/release/v{version}/bin/linux/amd64"
    images = registry(binaries, version)
    return {
        r"/images/(.+)": published_image(),
        rf"{release}/(.+\.sha256)": checksums(binaries),
        rf"{release}/(.+)": binaries,
        r"/v2/.+/(sha256:\w+)": images,
        r"/v2/(?:library/)?([\w-]+)/manifests/.+": images,
    }


@contextmanager
def serving(version):
    """Yields the server's URL."""
    folders = routes(version)

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            for pattern, folder in folders.items():
                if found := re.fullmatch(pattern, unquote(urlsplit(path).path)):
                    return str(folder / found[1])
            return ""

        def guess_type(self, path):
            return MANIFEST if "/manifests/" in self.path else "application/octet-stream"

    with ThreadingHTTPServer(("127.0.0.1", PORT), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
