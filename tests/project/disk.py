"""A full or read-only disk, as SQLite reports it."""

from unittest.mock import patch

from nerdiag.project.file import database


def disk_with(pragma):
    connect = database.connect

    def limited(*arguments):
        connection = connect(*arguments)
        connection.execute(f"PRAGMA {pragma}")
        return connection

    return patch.object(database, "connect", limited)
