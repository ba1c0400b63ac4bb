"""`nerdiag split`."""

from nerdiag.cli.flags import json_option, paths_argument
from nerdiag.cli.job_command import job_command

command = job_command("split", paths_argument("The dataset."), json_option)
