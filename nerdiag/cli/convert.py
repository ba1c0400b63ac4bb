"""`nerdiag convert`."""

from nerdiag.cli.flags import json_option
from nerdiag.cli.job_command import job_command

command = job_command("convert", output=json_option)
