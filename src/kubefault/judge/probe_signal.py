"""What a probe's samples say. See also `probe_answer` in `perl/answers.pl` of the export."""

from kubefault.judge.following import Question
from kubefault.judge.history import ProbeAnswer, Probed
from kubefault.judge.manners import Manner, State, plain_words
from kubefault.judge.node_signals import SampleFollower
from kubefault.judge.probes import Probe
from kubefault.judge.readings import Reading, gap, reading

# The exit statuses of `probes/library.sh`.
FOUND, NOTHING, DOWN, UNREADABLE = 0, 1, 3, 4
_DOUBT = "doubt: "


class ProbeFollower(SampleFollower):
    def __init__(self, probe: Probe, question: Question) -> None:
        super().__init__(question)
        self._probe, self._comparison = probe, probe.comparison
        self._news = question.history.follow("probe", probe.identity)
        self._samples: list[Probed] = []
        self._is_spelt_right = False

    def _catch_up(self) -> None:
        news = [seen for seen in self._news() if isinstance(seen, Probed)]
        self._samples += news
        if not self._is_spelt_right and any(_is_sure(a) for seen in news for a in seen.answers):
            self._is_spelt_right, self._readings = True, []
        self._readings += map(self._read, self._samples[len(self._readings) :])

    def _read(self, seen: Probed) -> Reading:
        """Of several pods all must pass, but under a `not` one is enough."""
        each = [self._of_answer(seen.at, answer) for answer in seen.answers]
        order = [self._question.is_denied, None, not self._question.is_denied]
        return min(each, key=lambda one: (order.index(one.truth), -one.doubt))

    def _of_answer(self, at: float, answer: ProbeAnswer) -> Reading:
        probe, complaint = self._probe, "; ".join(answer.stderr.replace(_DOUBT, "").splitlines())
        subject = (answer.place or probe.subject) + f" on {answer.node}" * bool(answer.node)
        if answer.exit == DOWN:
            return gap(at, f"{subject}: {complaint}")
        if answer.exit not in (FOUND, NOTHING) or not self._is_spelt_right:
            return reading(at, None, f"{subject}: {complaint or f'exit {answer.exit}'}")
        value = answer.output if answer.exit == FOUND else None
        truth: bool | None = value is not None
        evidence, word = probe.sentence(subject, value), ""
        state: State = "there" if truth else "gone"
        if truth and self._comparison.has_comparison:
            truth, evidence = self._comparison.compare(value, evidence)
            state, word = "value", plain_words(value)[:40]
        manner = Manner(probe.key, state, about=probe.subject, value=word)
        return reading(at, truth, evidence, (manner,))


def _is_sure(answer: ProbeAnswer) -> bool:
    return answer.exit in (FOUND, NOTHING) and _DOUBT not in answer.stderr
