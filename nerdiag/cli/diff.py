"""`nerdiag diff`."""

from nerdiag.cli.flags import paths_argument
from nerdiag.cli.job_command import job_command

command = job_command("diff", paths_argument("A file, folder, zip or project for each version.", "OLD NEW"))
