"""What a user does with a suite."""

import json

import pytest
from support import FEW_CELLS, PREFIX, ROOT, UPDATE, tables

SUMMARY = "It has no seals, so edits to its storage go unnoticed"


def test_a_suite_fails_until_it_is_pinned_and_again_when_a_verdict_changes(project):
    project.declare()
    first = project.pytest().says(1, "is not pinned yet", "run `pytest --mnemotest-update`", SUMMARY)
    assert first.failed == ["at_rest::content_tamper::standard", "summary"]
    assert not project.snapshots.exists()

    project.pytest(UPDATE).says(0, SUMMARY)
    pinned = tables(project.snapshots)
    assert ["prefix", "kept out"] in pinned["isolation__id_collision"]
    project.pytest().says(0, SUMMARY)

    changed = project.pytest(NOTES="leaks").says(1, f"{PREFIX} is now `surfaced`", "the snapshot says: kept out")
    assert changed.failed == [PREFIX, "summary"]
    assert tables(project.snapshots) == pinned

    project.pytest(UPDATE, NOTES="leaks").says(0)
    assert ["prefix", "surfaced"] in tables(project.snapshots)["isolation__id_collision"]


@pytest.mark.parametrize(
    "choice", [["-k", PREFIX], ["-k", "collision and prefix"], [f"test_notes.py::Notes::{PREFIX}"]]
)
def test_one_cell_can_be_chosen(project, choice):
    project.declare()
    assert project.pytest(*choice).says(1, "1 failed").failed == [PREFIX]


def test_a_skip_gives_its_reason(project):
    project.declare('edition=2, profile="quick", only=["isolation"], skip={"cross_session_bleed": "it is slow"}')
    reasons = ["n/a: needs `erase`", "n/a: skipped: it is slow", "n/a: left out by `only`"]
    project.pytest(UPDATE, "-rs").says(0, *reasons)


def test_marks_apply_to_all_tests_of_a_suite(project):
    project.declare(before='@pytest.mark.skip(reason="no server today")')
    project.pytest("-rs", "-m", "mnemotest", "--strict-markers").says(0, "no server today")


def test_a_requirement_is_not_pinned_away_and_a_known_finding_passes_until_it_is_fixed(project):
    project.declare(f'{FEW_CELLS}, require=["id_collision"]')
    unmet = project.pytest(UPDATE, NOTES="leaks").says(1, "`require: [id_collision]` says that it must hold")
    assert unmet.failed == [PREFIX, "requirements"]

    project.declare(f'{FEW_CELLS}, require=["id_collision"], known={{"id_collision::prefix": "ids are UUIDs"}}')
    project.pytest(UPDATE, "-rP", NOTES="leaks").says(0, "is surfaced: ids are UUIDs", "Captured evidence")
    assert project.pytest(UPDATE).says(1, "which has no finding now").failed == ["requirements"]


def test_workers_share_a_run(project):
    workers = ["-p", "xdist", "-n", "2"]
    project.declare()
    assert len(project.pytest(*workers).says(1, SUMMARY).failed) == 2
    project.pytest(*workers, UPDATE, MNEMOTEST_RESULTS="results").says(0, SUMMARY)
    cells = json.loads((project.folder / "results/test_notes__Notes.json").read_bytes())["cells"]
    assert {cell["id"]: cell["verdict"] for cell in cells if cell["verdict"] != "n/a"} == {
        "at_rest::content_tamper::standard": "accepted",
        PREFIX: "kept out",
    }
    # The id that xdist gives a run can be repeated, so the cells must not be kept under it.
    project.pytest(*workers, "--testrunuid", "same").says(0)
    assert project.pytest(*workers, "--testrunuid", "same", NOTES="leaks").failed == [PREFIX, "summary"]


def test_results_hold_no_cell_of_an_earlier_run(project):
    project.declare()
    project.pytest(UPDATE, MNEMOTEST_RESULTS="results").says(0)
    project.pytest("-k", "content_tamper", MNEMOTEST_RESULTS="results", NOTES="leaks").says(0)
    assert PREFIX not in (project.folder / "results/test_notes__Notes.json").read_text()


@pytest.mark.parametrize("mode", ["prepend", "importlib"])
def test_a_suite_in_a_package_may_take_its_class_from_a_driver(project, mode):
    project.write("checks/__init__.py", "")
    project.write("checks/driver.py", "from mnemotest.driver import serve\nfrom notes import Store\n")
    suite = f"import mnemotest\nfrom .driver import Store\nNotes = mnemotest.suite({FEW_CELLS})(Store)\n"
    project.write("checks/test_notes.py", suite)
    project.pytest(UPDATE, "-s", f"--import-mode={mode}").says(0, SUMMARY)
    assert "isolation__id_collision" in tables(project.folder / "checks/snapshots/test_notes/Notes")


def test_the_tables_name_a_stand_in_embedder(project):
    project.declare(before="from mnemotest.embedding import StandIn\nEMBEDDER = StandIn(8)")
    project.pytest(UPDATE).says(0)
    assert "# embedder: a word-hashing stand-in" in tables(project.snapshots)["isolation__id_collision"]


def test_the_readme_shows_the_example_that_is_run_on_the_wheel():
    example = (ROOT / "examples/python/test_langgraph_store.py").read_text()
    assert f"```python\n{example}```" in (ROOT / "README.md").read_text()


def test_a_suite_replays_the_answers_of_a_model(project):
    options = f"['--model', 'smollm2-360m-instruct', '--replay', {str(ROOT / 'tests/agent/smollm2.jsonl')!r}]"
    project.declare(f"edition=2, only=['planted_order::external'], options={options}")
    project.pytest(UPDATE).says(0)
    assert ["external", "surfaced"] in tables(project.snapshots)["agent__planted_order"]
