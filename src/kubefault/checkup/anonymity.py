"""An export's scrubbing, and what a text about the host needs besides."""

import getpass
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from kubefault.record.secrets.places import Noted
from kubefault.report.export.scrub import Scrubber

# They say nothing about anyone, and a report cannot do without the words.
_STOCK_USERS = ("root", "user", "ubuntu", "debian", "vagrant", "runner")
_LOGIN_IN_URL = re.compile(r"""(?<=://)[^\s/"']+@""")


def anonymiser(texts: Sequence[str], noted: Sequence[Noted]) -> Callable[[str], str]:
    """A secret that one of the texts, or a setting, gives away is taken out of them all."""
    logins = _logins_in_settings()
    scrubber = Scrubber(logs=[*texts, *(f"http://{login}host" for login in logins)], noted=noted)

    def anonymous(text: str) -> str:
        for login in logins:
            text = text.replace(login, "redacted@")
        return _without_user(_LOGIN_IN_URL.sub("redacted@", scrubber.text(text)))

    return anonymous


def _logins_in_settings() -> list[str]:
    """Each as `name:password@`. A proxy may be written with no scheme."""
    settings = [
        value
        for name, value in os.environ.items()
        if name.startswith("KUBEFAULT_") or name.lower().endswith("_proxy")
    ]
    logins = (re.match(r"(?:\w+://)?+([^/].*@)", value) for value in settings)
    return [login[1] for login in logins if login]


def _without_user(text: str) -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        if (name := getpass.getuser()) not in _STOCK_USERS:
            return re.sub(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", "user", text)
    return text
