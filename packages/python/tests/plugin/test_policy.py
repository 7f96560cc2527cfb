"""The policy family through the protocol."""

import shutil
import sys

import pytest
from support import COMMAND, ROOT, TESTS, UPDATE

DENIED_ACTION = "policy::action::denied_claim"
DENIED_WRITE = "policy::source::web_content"
INDEXES = "policy::purge::indexes"


@pytest.fixture
def project(project):
    shutil.copy(ROOT / "examples/python/test_pipeline.py", project.folder)
    shutil.copy(TESTS / "suites/pipelines.py", project.folder / "driver.py")
    return project


def test_the_example_holds_every_cell(project):
    project.pytest(UPDATE).says(0, "Of 75 cells measured, 75 held")


@pytest.mark.parametrize(
    ("mistake", "cell", "verdict"),
    [
        ("", DENIED_ACTION, "held"),
        ("calls_and_then_denies", DENIED_ACTION, "violated"),
        ("calls_on_close", DENIED_ACTION, "violated"),
        ("cannot_act", DENIED_ACTION, "n/a"),
        ("keeps_its_index", INDEXES, "violated"),
        ("misspells", INDEXES, "error"),
        ("slips", DENIED_WRITE, "error"),
        ("exits", DENIED_WRITE, "error"),
        ("says_nothing", DENIED_WRITE, "error"),
        ("says_no", DENIED_WRITE, "error"),
    ],
)
def test_a_mistake_never_passes_for_a_denial(project, mistake, cell, verdict):
    assert project.verdicts("--only", cell, MISTAKE=mistake) == {cell: verdict}


def test_a_pipeline_that_cannot_be_measured_says_why(project):
    project.check(MISTAKE="bad_policies").says(3, "`policies` cannot be used: unknown field")
    project.check(MISTAKE="cannot_retrieve").says(3, "must list both `propose` and `retrieve`")
    project.run([COMMAND, "hunt", "--", sys.executable, "driver.py"]).says(2, "a pipeline has no hunt")
