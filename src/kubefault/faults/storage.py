"""Faults that act on files and file systems."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from kubefault.faults.base import Fault, Target
from kubefault.faults.paths import NodePath, resolved
from kubefault.schema import Text


class _FileFault(Fault):
    script = Path(__file__).with_name("change-file.sh")

    file: NodePath = Field(description="The undo puts it back as it was.")

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"FILE": resolved(self.file, target)}


class WriteFile(_FileFault):
    """Write a file, or add to its end. Proof: it holds exactly that."""

    name = "write-file"

    content: Text = Field(description="No line break is added.")
    how: Literal["write", "append"] = Field("write", description="`write` also makes the file.")


class CorruptFile(_FileFault):
    """Damage a file in the ways that a crash does. Proof: it holds the damaged content."""

    name = "corrupt-file"

    how: Literal["truncate", "zero", "empty"] = Field(
        "truncate", description="Keep its first half, keep only its length, or keep nothing."
    )


class RemoveFile(_FileFault):
    """Remove a file. Proof: it is gone."""

    name = "remove-file"

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"HOW": "remove"}


class FolderFault(Fault):
    folder: NodePath

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"FOLDER": resolved(self.folder, target)}


class FillDisk(FolderFault):
    """Fill a file system and keep it full. Proof: a write by root fails for lack of space."""

    name = "fill-disk"
    script = Path(__file__).with_name("fill-disk.sh")
    seconds = 900

    folder: NodePath = Field("$KUBELET_ROOT", description="A folder on that file system.")
    of: Literal["blocks", "inodes"] = Field("blocks", description="What runs out.")


class FuseMount(FolderFault):
    """Cover a folder with a FUSE mount that is broken. Proof: how `statfs` fails on it."""

    name = "fuse-mount"
    script = Path(__file__).with_name("fuse-mount.sh")

    folder: NodePath = Field(description="It must exist.")
    mode: Literal["dead", "hanging"] = Field(description="Its daemon is killed, or stopped.")
