"""`nerdiag ask`."""

from nerdiag.cli.flags import json_option, project_argument
from nerdiag.cli.job_command import job_command

command = job_command("ask", project_argument, json_option)
