"""What a script's exit status and output say. `record/question.sh` reports its failures."""

import textwrap

from kubefault.judge.conditions import ShellCondition
from kubefault.judge.history import ShellSeen
from kubefault.judge.readings import Truth

_BROKEN = "kubefault: broken: "
_SUSPECT = "kubefault: suspect: "


def answer_of(condition: ShellCondition, seen: ShellSeen, *, is_denied: bool = False) -> Truth:
    complaint, broken, suspect = _sorted_out(seen.stderr)
    said = " | ".join([*seen.output.splitlines(), *(complaint if seen.exit else [])][-5:])
    script = textwrap.shorten(condition.shell, 80, placeholder=" ...")
    evidence = f"`{script}` exited {seen.exit}{said and f': {said}'}"
    if seen.exit not in (0, 1):
        return None, evidence
    if broken:
        return None, f"{evidence}, but {broken[0]}"
    # `grep` and `pgrep` fail in silence when they find nothing. What cannot do its work says so.
    if suspect and complaint:
        return None, f"{evidence}, but {suspect[0]}: {complaint[-1]}"
    if not condition.has_comparison:
        return seen.exit == 0, evidence
    truth, compared = condition.compare(seen.output, evidence)
    if seen.exit == 0:
        # As kubectl prints a number or a boolean that the API leaves out.
        if not seen.output and condition.is_ in (False, "false", "0"):
            return None, f"{evidence} and printed nothing, which may or may not mean zero"
        return truth, compared
    # `grep -c` prints 0 and exits 1, so what was printed decides.
    if not seen.output:
        # A file that cannot be read lacks the wanted value, but is no proof against a feared one.
        if complaint and is_denied:
            return None, evidence
        return bool(truth) and not complaint, evidence
    return (None, evidence) if truth and complaint else (truth, compared)


def _sorted_out(stderr: str) -> tuple[list[str], list[str], list[str]]:
    """The script's own lines, and the two kinds that are about it."""
    own, broken, suspect = [], [], []
    for line in stderr.splitlines():
        line, _, why_broken = line.partition(_BROKEN)
        line, _, why_suspect = line.partition(_SUSPECT)
        own += [line] * bool(line.strip())
        broken += [why_broken] * bool(why_broken)
        suspect += [why_suspect] * bool(why_suspect)
    return own, broken, suspect
