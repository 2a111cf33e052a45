"""What a script's exit status and output say. `record/question.sh` reports its failures."""

import re
import textwrap

from kubefault.judge.conditions import ShellCondition
from kubefault.judge.history import ShellSeen
from kubefault.judge.readings import Truth

_BROKEN = "kubefault: broken: "
_SUSPECT = "kubefault: suspect: "
_NEGATED = "kubefault: negated: "
# By exit status, the `is` that would pass if it were about the status.
_MEANT_AS_STATUS = {0: (True, "true"), 1: (False, "false")}
# kubectl and ctr exit 1 both for "it is not there" and for "I could not ask". See also answers.pl.
_UNREACHED = re.compile(
    r"connection.*(refused|reset|timed out)|(unable to|failed to|not|n't) (connect|reach|resolve)"
    r"|\bdial\b|deadline exceeded|i/o timeout|no route to host|unreachable|code = unavailable"
    r"|error from server(?! \(notfound)|must be logged in|have a resource type|input/output error",
    re.IGNORECASE,
)
_NOT_FOUND = re.compile(r"\(NotFound\)|not found\s*$|^No resources found|^Warning: ")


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
    truth, evidence = _told(condition, seen, evidence, bool(complaint), is_denied)
    # Such a failure may break a check, but must not make one hold.
    if truth is (not is_denied) and (seen.exit or _NEGATED in seen.stderr):
        for line in filter(_UNREACHED.search, complaint):
            why = "it could not reach its source" + f": {line}" * (line not in evidence)
            return None, f"{evidence}, but {why}"
        # `! cat FILE` is true of a file that cannot be read, whatever it holds.
        unexplained = [line for line in complaint if not _NOT_FOUND.search(line)]
        if unexplained and _NEGATED in seen.stderr:
            return None, f"{evidence}, but a command that it tested complained: {unexplained[-1]}"
    return truth, evidence


def _told(
    condition: ShellCondition, seen: ShellSeen, evidence: str, complains: bool, is_denied: bool
) -> Truth:
    if not condition.has_comparison:
        return seen.exit == 0, evidence
    if (
        not seen.output
        and condition.is_ in _MEANT_AS_STATUS[seen.exit]
        and not (seen.exit and complains)
    ):
        advice = "print the answer, or leave `is` out to ask whether it exits 0"
        return None, f"{evidence} and printed nothing for `is` to compare; {advice}"
    truth, compared = condition.compare(seen.output, evidence)
    if seen.exit == 0:
        # As kubectl prints a number or a boolean that the API leaves out.
        if not seen.output and condition.is_ in (False, "false", "0"):
            return None, f"{evidence} and printed nothing, which may or may not mean zero"
        return truth, compared
    # `grep -c` prints 0 and exits 1, so what was printed decides.
    if not seen.output:
        # A file that cannot be read lacks the wanted value, but is no proof against a feared one.
        if complains and is_denied:
            return None, evidence
        return bool(truth) and not complains, evidence
    return (None, evidence) if truth and complains else (truth, compared)


def _sorted_out(stderr: str) -> tuple[list[str], list[str], list[str]]:
    """The script's own lines, and what is broken or suspect about it."""
    own, broken, suspect = [], [], []
    for line in stderr.splitlines():
        line, _, why_broken = line.partition(_BROKEN)
        line, _, why_suspect = line.partition(_SUSPECT)
        line = line.partition(_NEGATED)[0]
        own += [line] * bool(line.strip())
        broken += [why_broken] * bool(why_broken)
        suspect += [why_suspect] * bool(why_suspect)
    return own, broken, suspect
