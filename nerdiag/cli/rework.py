"""`nerdiag rework`."""

from nerdiag.cli.flags import project_argument
from nerdiag.cli.job_command import job_command

command = job_command("rework", project_argument, output=None)
