"""From accepted findings to a short, ranked list of patterns."""

from nerdiag.base.progress import Progress
from nerdiag.disputes.mentions import Mentions
from nerdiag.disputes.pattern import Pattern
from nerdiag.disputes.settled import PooledF1


def find_patterns(mentions: Mentions, f1: PooledF1, progress: Progress) -> tuple[Pattern, ...]:
    return ()
