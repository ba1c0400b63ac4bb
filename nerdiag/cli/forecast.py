"""`nerdiag forecast`."""

from nerdiag.cli.flags import paths_argument
from nerdiag.cli.job_command import job_command

command = job_command(
    "forecast", paths_argument("CSV or XLSX files with one result in each row.", "TABLE...")
)
