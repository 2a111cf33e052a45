"""Debian's packages, fetched and verified by the host's apt for a guest that has no network."""

import getpass
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kubefault.errors import LabError
from kubefault.guests.keyring import debian_mirror, keyring_for
from kubefault.guests.systems import ARCHITECTURE
from kubefault.host import programs
from kubefault.host.cache import cached
from kubefault.progress import stage

# The keys of this suite vouch for the one before it and the one after it too.
_KEYS_OF = "trixie"
_FOLDERS = ("etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/dpkg", "var/cache/apt")


def packages_for(suite: str, installed: str, names: Sequence[str]) -> Path:
    """A folder with these, and what they need beyond the dpkg status file `installed`."""

    def build(folder: Path) -> None:
        with stage(f"fetching {', '.join(names)} from Debian"), _apt(suite, installed) as apt_get:
            apt_get("update")
            archives = f"-oDir::Cache::Archives={folder}"
            apt_get("install", "--download-only", "--no-install-recommends", archives, "--", *names)

    return cached("packages", [suite, installed, *names], build)


def unpacked(suite: str, name: str) -> Path:
    """One package's files, with its upstream version in `version`. It stays what it was first."""

    def build(folder: Path) -> None:
        with stage(f"fetching {name} from Debian's {suite}"), _apt(suite) as apt_get:
            # Testing's index expires in a week, and so is out of date on any frozen mirror. Its
            # signature still counts, and an old release is what the user has asked for.
            apt_get("update", "-oAcquire::Check-Valid-Until=false")
            apt_get("download", name, cwd=folder)
        [package] = folder.glob("*.deb")
        (folder / "version").write_text(programs.run("dpkg-deb", "--field", package, "Version"))
        programs.run("dpkg-deb", "--extract", package, folder)
        package.unlink()

    return cached(f"{name}-of-{suite}", [], build)


@contextmanager
def _apt(suite: str, installed: str = "") -> Iterator[Callable[..., None]]:
    """In a folder of its own, so that it neither reads nor changes the host's state."""
    with tempfile.TemporaryDirectory(prefix="kubefault-", dir="/var/tmp") as name:
        root = Path(name)
        for folder in _FOLDERS:
            (root / folder).mkdir(parents=True)
        (root / "var/lib/dpkg/status").write_text(installed)
        (root / "keys.gpg").write_bytes(keyring_for(_KEYS_OF).read_bytes())
        source = f"deb [signed-by={root}/keys.gpg] {debian_mirror()} {suite} main\n"
        (root / "etc/apt/sources.list").write_text(source)
        settings = {
            "Dir": root,
            "APT::Architecture": ARCHITECTURE.debian,
            "APT::Architectures": ARCHITECTURE.debian,
            "APT::Sandbox::User": getpass.getuser(),
            "APT::Update::Error-Mode": "any",
            "Acquire::Languages": "none",
            "Acquire::Retries": 3,
            "Debug::NoLocking": "true",
        }
        (root / "apt.conf").write_text("".join(f'{k} "{v}";\n' for k, v in settings.items()))

        def apt_get(*arguments: str, cwd: Path = root) -> None:
            env = {"APT_CONFIG": str(root / "apt.conf")}
            try:
                programs.run("apt-get", "-qqy", *arguments, env=env, cwd=cwd, seconds=1800)
            except LabError as error:
                said = str(error).partition("\n")[2] or error
                raise LabError(f"{said}\n(apt-get, for {suite} at {debian_mirror()})") from error

        yield apt_get
