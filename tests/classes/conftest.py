import json
from pathlib import Path

import pytest
from scripts import write_zip


@pytest.fixture
def import_files(command):
    """Import a zip of these files into entries/, and give each row of the summary by its entry's name."""

    def run(files, *flags):
        done = command("import", write_zip("download.zip", files), "--out", "entries", "--format", "json", *flags)
        rows = {row["bot"]: row for row in json.loads(done.stdout)["entries"]}
        assert all(Path("entries", name).exists() == (row["change"] != "merged") for name, row in rows.items())
        return rows

    return run
