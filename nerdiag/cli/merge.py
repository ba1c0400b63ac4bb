"""`nerdiag merge`."""

from nerdiag.cli.flags import json_option
from nerdiag.cli.job_command import job_command

command = job_command("merge", output=json_option)
