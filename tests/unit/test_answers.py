"""What a script's run says, under a real bash and in a subshell, as a node samples it."""

import subprocess

import pytest

from kubefault.judge.answers import answer_of
from kubefault.judge.conditions import ShellCondition
from kubefault.judge.history import ShellSeen
from kubefault.record.question import as_question


@pytest.fixture
def answer(tmp_path):
    (tmp_path / "words").write_text("one\ntwo\n")

    def run(script, is_denied=False, **comparison):
        ran = subprocess.run(
            ["bash", "-c", '(eval "$0") </dev/null', as_question(script)],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=30,
        )
        said = {"exit": ran.returncode, "output": ran.stdout.strip(), "stderr": ran.stderr.strip()}
        condition = ShellCondition.model_validate({"shell": script, **comparison})
        seen = ShellSeen(at=0, node="node1", script=script, **said)
        return answer_of(condition, seen, is_denied=is_denied)

    return run


@pytest.mark.parametrize(
    ("script", "truth"),
    [
        ("test -e words", True),
        ("test -e absent", False),
        ("! test -e absent", True),
        ("grep -q three words", False),
        ("cat words | grep -q three", False),
        ("grep three words | grep -q .", False),
        ("yes | grep -q y", True),
        ("test -e absent || test -e words", True),
        ("test -e absent && test -e words", False),
        ("if test -e absent; then exit 0; fi\nexit 1", False),
        ("test -e words\ntest -e absent", False),
        ("n=$(grep -c three words)\n((n == 0))", True),
        ("n=0\n((n++))\n((n == 1))", True),
        ("grep -q three words\ntest $? = 1", True),
        ("has() { grep -q $1 words; }\nhas three", False),
        ("has() { grep -q $1 words; return; }\nhas three", False),
        ("has() { grep -q $1 words; }\nhas three || has one", True),
        ("count() { grep -c three words; }\nn=$(count)\n((n == 0))", True),
        ('test "$(grep -c three words)" = 0', True),
        ('test -z "$(grep three words)"', True),
        ("(cd . && grep -q three words)", False),
        ('test -z "$(for w in a b; do grep $w words || true; done)"', True),
        ("cat words | { read -r w; test $w = one; }", True),
        ("for w in one two; do grep -q $w words || exit 1; done", True),
        ("test -e absent # a comment", False),
        ("set -euo pipefail\ngrep -q one words", True),
        ("ls absent 2>/dev/null | grep -q .", False),
        ("! ls absent 2>/dev/null", True),
        ("! (exit 3)", True),
        ("! grep -q one words", False),
        ("grep -q one absent || true", True),
        ("grep -q one absent || grep -q one words", True),
        ("! grep -q three words\ntest -e words", True),
        ("! grep -q one words || test -e words\ntrue", True),
        ("! grep -q one words ||\n  # a comment\n  exit 1\ntrue", False),
        ("! grep -q one words\ntest $? = 1", True),
        ("if ! test -e words; then\n  false\nelse\n  true\nfi", True),
        ("if test -e absent && true; then false; else true; fi\ntrue", True),
        ("until test -e made && true; do touch made; done\ntrue", True),
        ("test -e absent && exit 1\ntrue", True),
        ("test -e absent && { echo there; exit 1; }\ntrue", True),
        ("for f in absent words; do test -e $f && n=1; done\ntest $n = 1", True),
        ("test -e absent && test -e words || true\ntrue", True),
        ("test -e absent || test $(echo 1) = 1 && true\ntrue", True),
        ("f() { true; }\ntest -e absent || f && true\ntrue", True),
        ("both() { test -e absent && test -e words; }\nboth || true", True),
        ("set -eu\ntest -e absent && exit 1\ntrue", True),
        ("[[ ab =~ (b) ]]\n! true || true\ntest ${BASH_REMATCH[1]} = b", True),
        ("! (echo 'ctr: container \"a\": not found' >&2; exit 1)", True),
        ("! cat absent 2>/dev/null", True),
    ],
)
def test_a_script_that_did_its_work_answers_with_its_last_command(answer, script, truth):
    assert answer(script)[0] is truth


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("no-such-command", "exited 127"),
        ("no-such-command | grep -q Linux", "there is no command no-such-command"),
        ("no-such-command 2>/dev/null | grep -q Linux", "there is no command"),
        ("! no-such-command", "there is no command"),
        ('test -z "$(no-such-command)"', "there is no command"),
        ("./words | grep -q one", "could not be run"),
        ("test -e absent\ntest -e words", "went on after `test -e absent` exited 1"),
        ("test -e absent; test -e words", "went on after"),
        ("cd absent\ntest -e other", "went on after `cd absent`"),
        ("for f in absent words; do test -e $f; done", "went on after"),
        ("f() { test -e absent; test -e words; }\nf", "went on after"),
        ("(test -e absent; test -e words)", "went on after"),
        ("cat absent | grep -q one", "a command in a pipe exited 1"),
        ("grep -q one absent", "exited 2"),
        ("if then", "exited 2"),
        ("! grep -q one absent", "exited 2: grep: absent"),
        ("! grep -q one absent\ntrue", "exited 2"),
        ("! grep -q one absent && true", "exited 2"),
        ("! cat words | grep -q one absent", "exited 2"),
        ("if grep -q one absent; then exit 1; fi", "exited 2"),
        ("lacks() { ! grep -q one absent; }\nlacks", "exited 2"),
        ("./absent && exit 1\ntrue", "could not be run"),
        ("! ./absent 2>/dev/null", "could not be run"),
        ("! grep -q one words\ntrue", "went on after `! grep -q one words` failed"),
        ("!  grep  -q one <words;true", "went on after"),
        ("! cat words | grep -q one\ntrue", "went on after"),
        ("true && ! test -e words\ntrue", "went on after"),
        ("! [[ -e words ]]\n! test -e absent", "went on after"),
        ("! test -e words\n(true)", "went on after"),
        ("(! test -e words; true)", "went on after"),
        ("for w in one three; do ! grep -q $w words; done", "went on after"),
        ("f() { ! test -e words; true; }\nf", "went on after"),
        ("test -e absent && test -e words\ntrue", "`test -e absent && test -e words` failed"),
        ("test -e absent &&\n  test a = a\necho | cat", "went on after"),
        ("cd absent && test -e words\ntrue", "went on after"),
        ("! cat absent", "complained: cat: absent"),
        ("if cat absent; then exit 1; fi", "complained: cat: absent"),
        ("cat absent && exit 1\ntrue", "complained: cat: absent"),
    ],
)
def test_one_that_could_not_gives_no_answer(answer, script, why):
    truth, evidence = answer(script)
    assert truth is None
    assert why in evidence


@pytest.mark.parametrize(
    ("script", "comparison", "truth"),
    [
        ("grep -c three words", {"is": 0}, True),
        ("grep -c three words", {"at_least": 1}, False),
        ("grep three words | wc -l", {"is": 0}, True),
        ("cat absent | wc -l", {"is": 0}, None),
        ("grep three words", {"matches": "three"}, False),
        ("grep three words", {"is": ""}, True),
        ("cat absent", {"is": 0}, False),
        ("echo no", {"is": "no"}, True),
        ("echo 500m", {"is": 0.5}, True),
        ("echo many", {"at_most": 1}, None),
    ],
)
def test_with_a_comparison_what_it_printed_decides(answer, script, comparison, truth):
    assert answer(script, **comparison)[0] is truth


@pytest.mark.parametrize(("script", "truth"), [("cat absent", None), ("grep three words", False)])
def test_a_file_that_cannot_be_read_does_not_satisfy_never(answer, script, truth):
    assert answer(script, is_denied=True, matches="three")[0] is truth


def test_silence_against_true_says_what_to_write(answer):
    truth, evidence = answer("test -e words", is_denied=True, **{"is": True})
    assert truth is None
    assert "leave `is` out" in evidence
