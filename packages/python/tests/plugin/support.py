import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parents[2]
IS_INSTALLED = bool(metadata.entry_points(group="pytest11", name="mnemotest"))
PLUGIN = "mnemotest" if IS_INSTALLED else "mnemotest._plugin.hooks"
COMMAND = os.environ.get("MNEMOTEST") or str(Path(sys.executable).with_name("mnemotest"))
FEW_CELLS = 'edition=2, profile="quick", only=["id_collision", "content_tamper"]'
PREFIX = "isolation::id_collision::prefix"
UPDATE = "--mnemotest-update"


@dataclass
class Run:
    code: int
    output: str

    @property
    def failed(self):
        """The names of the failed tests, without their file and class."""
        return sorted(re.findall(r"^FAILED (?:\S+\.py::\w+::)?(\S+)", self.output, re.MULTILINE))

    def says(self, code, *words):
        assert self.code == code and all(word in self.output for word in words), f"exit {self.code}\n{self.output}"
        return self


class Project:
    """A user's folder."""

    def __init__(self, folder):
        self.folder = folder / "my project"
        self.temporary = folder / "tmp"
        self.folder.mkdir()
        self.temporary.mkdir()
        self.snapshots = self.folder / "snapshots/test_notes/Notes"
        shutil.copy(TESTS / "suites/notes.py", self.folder)

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def declare(self, arguments=FEW_CELLS, before=""):
        head = f"import mnemotest\nimport pytest\nfrom notes import Store\n{before}"
        self.write("test_notes.py", f"{head}\n@mnemotest.suite({arguments})\nclass Notes(Store):\n    pass\n")

    def pytest(self, *arguments, plugin=PLUGIN, **variables):
        # Without other plugins it starts sooner, and tests the same wherever it runs.
        command = [sys.executable, "-m", "pytest", "-p", plugin, "-p", "no:cacheprovider", *arguments]
        return self.run(command, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", **variables)

    def check(self, *arguments, driver="driver.py", **variables):
        return self.run([COMMAND, "check", *arguments, "--", sys.executable, driver], **variables)

    def verdicts(self, *arguments, **others):
        run = self.check("--json", "results.json", *arguments, **others)
        assert (self.folder / "results.json").exists(), run.output
        cells = json.loads((self.folder / "results.json").read_bytes())["cells"]
        return {cell["id"]: cell["verdict"] for cell in cells}

    def run(self, command, **variables):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        variables = inherited | {"TMPDIR": str(self.temporary), "COLUMNS": "200"} | variables
        done = subprocess.run(
            command, cwd=self.folder, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        return Run(done.returncode, done.stdout)


def tables(folder, prefix=""):
    """Each table's head, and each row's name and verdict. A detail may be older than its verdict."""
    found = {}
    for file in folder.glob(f"{prefix}*.snap"):
        lines = file.read_text().split("---\n", 2)[2].splitlines()
        name = file.stem.removeprefix(prefix)
        rows = [line if line.startswith("#") else re.split(r"\s{2,}", line)[:2] for line in lines]
        found[name] = lines[:2] if name == "0_summary" else rows
    assert found
    return found
