"""The names of container images, as a runtime completes them."""

import re
from dataclasses import dataclass

DIGEST = r"sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}"
DOCKER_HUB = "docker.io"

_PART = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_HOST = r"(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?|[\w-]+:\d+"
_NAME = re.compile(
    rf"(?:({_HOST})/)?({_PART}(?:/{_PART})*)(?::(\w[\w.-]{{0,127}}))?(?:@({DIGEST}))?", re.ASCII
)
_ARCHIVE = re.compile(r"\.(tar|tgz|gz|xz|zst|bz2)$")


@dataclass(frozen=True)
class ImageName:
    registry: str
    repository: str
    tag: str
    digest: str

    @property
    def tagged(self) -> list[str]:
        return [f"{self.registry}/{self.repository}:{self.tag}"] * bool(self.tag)

    @property
    def references(self) -> list[str]:
        """What a runtime looks it up by."""
        return self.tagged + [f"{self.registry}/{self.repository}@{self.digest}"] * bool(
            self.digest
        )

    def __str__(self) -> str:
        return self.references[-1]


def image_named(text: str) -> ImageName | None:
    """Only with a tag or a digest, because any mistyped path would pass for a name without."""
    if not (found := _NAME.fullmatch(text)) or _ARCHIVE.search(text):
        return None
    registry, repository, tag, digest = found.groups("")
    if registry in ("", "index.docker.io"):
        registry = DOCKER_HUB
    if registry == DOCKER_HUB and "/" not in repository:
        repository = f"library/{repository}"
    return ImageName(registry, repository, tag, digest) if tag or digest else None
