"""`nerdiag subwords`."""

from nerdiag.cli.flags import paths_argument
from nerdiag.cli.job_command import job_command

command = job_command("subwords", paths_argument("The dataset."))
