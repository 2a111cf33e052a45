import os
import subprocess
import sys

ECHO = r"""
from kubefault.host.programs import run
assert run("printf", r"caf\303\251") == "caf\xe9"
"""


def test_output_is_utf_8_in_any_locale():
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    ended = subprocess.run([sys.executable, "-c", ECHO], env=os.environ | ascii_locale)
    assert ended.returncode == 0
