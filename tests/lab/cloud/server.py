"""One server on loopback for all of them."""

import re
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from cloud.apt import repository
from cloud.image import published_image
from cloud.registry import MANIFEST, registry
from kubefault.guests.conda import kubernetes_binaries

# Always the same, because the URL is part of a snapshot's name.
PORT = 18632


def routes(version):
    """For each pattern of a path, the folder that has the file which its group names."""
    binaries, minor = kubernetes_binaries(version), version.rpartition(".")[0]
    images = registry(binaries, version)
    return {
        r"/images/(.+)": published_image(),
        rf"/core:/stable:/v{minor}/deb/(.+)": repository(binaries, version),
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
