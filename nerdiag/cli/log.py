"""`nerdiag log`."""

from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.cli.projects import ProjectPath, opened


@with_delivery
def command(path: ProjectPath, *, delivery: Delivery) -> None:
    """A project's decision log: every step, and the decisions in force."""
    from nerdiag.reports.content.decision_log import decision_log

    with opened(path, delivery) as project:
        report = decision_log(project)
    delivery.emit(lambda: report, lambda: report.data)
