"""`nerdiag curve`."""

from nerdiag.cli.job_command import job_command

command = job_command("curve")
