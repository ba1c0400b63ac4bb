"""`nerdiag answers`."""

from nerdiag.cli.flags import json_option, paths_argument
from nerdiag.cli.job_command import job_command

_PATHS = paths_argument("A .nerdiag file, and files saved from the page of `ask`.", "PROJECT FILE...")
command = job_command("answers", _PATHS, json_option)
