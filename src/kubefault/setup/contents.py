"""What a user puts on a node: packages, files, images, and the work of their own scripts."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, FilePath, PlainValidator

from kubefault.guests.debian import SUITES
from kubefault.guests.debian_packages import packages_for
from kubefault.guests.image_names import image_named
from kubefault.guests.pulled_images import pulled
from kubefault.node.node import Node
from kubefault.schema import Model, OneOrMore, Text, listed, matching, problem
from kubefault.setup.base import Inputs, Parts, SetupStep, UsersFiles

PackageName = Annotated[Text, matching(r"[a-z0-9][a-z0-9+.-]+", "the name of a package")]


def _exists(path: Path) -> Path:
    if not (path.is_file() or path.is_dir()):
        raise problem(f"there is no file or folder {path}")
    return path


def _is_text(path: Path) -> Path:
    try:
        path.read_text("utf-8-sig")
    except (OSError, UnicodeDecodeError):
        raise problem(f"{path} cannot be read as UTF-8 text; save it as UTF-8") from None
    return path


def debs_for(names: list[str], parts: Parts, node: Node) -> Inputs:
    folder = packages_for(SUITES[parts.guest.os], node.read("/var/lib/dpkg/status"), names)
    return {"debs/listed": b""} | {f"debs/{deb.name}": deb for deb in folder.glob("*.deb")}


class Packages(SetupStep[Annotated[list[PackageName], OneOrMore]]):
    key = "packages"

    def environment(self) -> dict[str, str]:
        return {"PACKAGES": " ".join(self.root)}

    def supplies(self, parts: Parts, node: Node) -> Inputs:
        return debs_for(self.root, parts, node)


class Copy(Model):
    from_: Annotated[Path, AfterValidator(_exists)] = Field(alias="from")
    to: Annotated[str, matching(r"/.*", "an absolute path")]
    executable: bool = False

    @property
    def target(self) -> str:
        return self.to + self.from_.name * (self.to.endswith("/") and self.from_.is_file())


class Files(SetupStep[Annotated[list[Copy], OneOrMore]]):
    key = "files"

    @classmethod
    def anchored(cls, value: Any, files: UsersFiles) -> Any:
        if not all(isinstance(copy, dict) and "from" in copy for copy in listed(value)):
            raise problem("each of `files` is like {from: conf/, to: /etc/conf}")
        return [copy | {"from": files.path(copy["from"])} for copy in listed(value)]

    @property
    def summary(self) -> Any:
        return [copy.target for copy in self.root]

    def inputs(self) -> Inputs:
        plan = "".join(f"{int(copy.executable)}{copy.target}\0" for copy in self.root)
        return {"plan": plan.encode()} | {str(n): copy.from_ for n, copy in enumerate(self.root)}


def _numbered(paths: list[Path]) -> dict[str, Path]:
    return {f"{number:03}/{path.name}": path for number, path in enumerate(paths)}


def _name_or_archive(image: Any) -> Path | str:
    if isinstance(image, str) and image_named(image):
        return image
    if not isinstance(image, str | Path):
        raise problem("each of `images` is a name like nginx:1.27, or the path of an archive")
    if not (path := Path(image)).is_file():
        hint = "; an image's name needs its tag, as in nginx:1.27" * (not path.suffix)
        raise problem(f"there is no file {path}{hint}")
    return path


Image = Annotated[Any, PlainValidator(_name_or_archive)]


class Images(SetupStep[Annotated[list[Image], OneOrMore]]):
    key = "images"

    @classmethod
    def anchored(cls, value: Any, files: UsersFiles) -> Any:
        def is_name(image: Any) -> bool:
            return bool(isinstance(image, str) and image_named(image))

        return [
            image if is_name(image) and not files.path(image).is_file() else files.path(image)
            for image in listed(value or [])
        ]

    @property
    def summary(self) -> Any:
        return [image.name if isinstance(image, Path) else image for image in self.root]

    def inputs(self) -> Inputs:
        """This is what pulls, so nothing does until a lab is needed."""
        return _numbered(
            [pulled(name) if (name := image_named(str(each))) else each for each in self.root]
        )


Script = Annotated[FilePath, AfterValidator(_is_text)]


class Provision(SetupStep[Annotated[list[Script], OneOrMore]]):
    key = "provision"

    @classmethod
    def anchored(cls, value: Any, files: UsersFiles) -> Any:
        return list(map(files.path, listed(value or [])))

    @property
    def summary(self) -> Any:
        return [path.name for path in self.root]

    def inputs(self) -> Inputs:
        """With the line endings that a node needs, whatever editor saved them."""
        return {n: path.read_text("utf-8-sig").encode() for n, path in _numbered(self.root).items()}
