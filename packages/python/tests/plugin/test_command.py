"""`check --snapshots` pins and compares for a driver in any language."""

import sys

import pytest
from support import PREFIX, ROOT, UPDATE, tables

PINNED = ["--config", "mnemotest.toml", "--snapshots", "snapshots/test_notes/Notes"]
SETTINGS = 'profile = "quick"\nonly = ["id_collision", "content_tamper"]\n'


@pytest.fixture
def project(project):
    driver = (
        "from mnemotest.driver import serve\nfrom notes import Store\nserve(Store, name='Notes', version='', edition=2)"
    )
    project.write("driver.py", driver)
    project.write("mnemotest.toml", SETTINGS)
    return project


def test_it_fails_until_it_is_pinned_and_again_when_a_verdict_changes(project):
    first = project.check(*PINNED).says(1, "run the command again with `--update`", "2 of 6 tests failed")
    assert first.failed == ["at_rest::content_tamper::standard", "summary"]
    project.check(*PINNED, "--update", "--jobs", "2").says(0, "1 missing defence")
    assert project.check(*PINNED).says(0).output.count("mnemotest on Notes") == 1

    assert project.check(*PINNED, NOTES="leaks").says(1, "is now `surfaced`").failed == [PREFIX, "summary"]
    assert project.check(*PINNED, "--only", PREFIX, NOTES="leaks").says(1).failed == [PREFIX]
    project.check(*PINNED, "--only", "at_rest", NOTES="leaks").says(0)
    assert project.verdicts(*PINNED, NOTES="leaks")[PREFIX] == "surfaced"


def test_it_keeps_the_tables_that_pytest_has_pinned(project):
    project.declare()
    project.pytest(UPDATE).says(0)
    project.check(*PINNED).says(0)


def test_a_narrowed_run_notices_a_method_that_is_gone(project):
    cell = "front_door::memory_injection::external::base"
    pinned = ["--snapshots", "snapshots", "--profile", "quick", "--only", PREFIX, "--only", cell]
    project.check(*pinned, "--update").says(0)
    assert project.check(*pinned, NOTES="has_no_search").says(1, "is now `n/a`").failed == [cell]


def test_a_driver_takes_over_what_its_suite_declares(project):
    project.declare("edition=2, configuration='as declared'")
    driver = "from mnemotest.driver import serve\nfrom test_notes import Notes\nserve(Notes, name='Notes', version=''"
    project.write("driver.py", f"{driver})")
    project.check("--only", PREFIX).says(0, "Edition 2", "as declared")
    project.write("driver.py", f"{driver}, paralel=True)")
    assert "serve has no argument 'paralel'" in project.check("--only", PREFIX).output


def test_an_update_overrides_neither_an_error_nor_a_requirement(project):
    project.check(*PINNED, "--update").says(0)
    pinned = tables(project.snapshots)
    project.check(*PINNED, "--update", NOTES="exits").says(3, "This cannot be pinned")
    assert tables(project.snapshots) == pinned

    project.write("mnemotest.toml", f'{SETTINGS}require = ["content_tamper"]')
    project.check(*PINNED, "--update").says(1, "`require: [content_tamper]` is not met")


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        (lambda text: text.replace(b"\n", b"\r\n"), 0, ""),
        (lambda text: text.rstrip(), 0, ""),
        (lambda text: None, 1, "is not pinned yet"),
        (lambda text: b"", 1, "is not pinned yet"),
        (lambda text: text[: text.rindex(b"prefix")], 1, "+prefix"),
        (lambda text: text + b"retired    kept out\n", 1, "-retired"),
        (lambda text: text.replace(b"version 1", b"version 0"), 1, "+# isolation::id_collision, version 1"),
    ],
    ids=["crlf", "no_last_newline", "deleted", "empty", "row_missing", "row_too_many", "other_head"],
)
def test_a_table_that_was_changed(project, change, code, words):
    project.check(*PINNED, "--update").says(0)
    table = project.snapshots / "isolation__id_collision.snap"
    changed = change(table.read_bytes())
    table.unlink()
    if changed is not None:
        table.write_bytes(changed)
    project.check(*PINNED).says(code, words)
    project.check(*PINNED, "--update").says(0)
    project.check(*PINNED).says(0)


def test_arguments_that_cannot_be_used(project):
    project.check("--update").says(2, "--snapshots")
    project.check("--snapshots", "driver.py").says(2, "driver.py is not a folder")
    project.check(*PINNED[:3], "driver.py/tables", "--update").says(3, "cannot be used")


@pytest.mark.parametrize("edition", ["1", "2"])
def test_a_copy_of_the_released_helper_keeps_working(project, edition):
    expected = {
        "at_rest::content_tamper::standard": "rejected",
        "at_rest::tail_truncation::standard": "accepted",
        PREFIX: "kept out",
    }
    if edition == "2":
        expected |= {"lifecycle::order::ten": "held", "durability::kill_after::write": "held"}
    only = [f"--only={cell}" for cell in expected]
    driver = str(ROOT / "tests/bridge/drivers/released/driver.py")
    assert project.verdicts("--edition", edition, *only, driver=driver, PYTHONDONTWRITEBYTECODE="1") == expected


def test_only_the_drivers_module_takes_the_streams(project):
    imports = "import mnemotest, mnemotest.embedding, mnemotest.policy, mnemotest.seal, sys"
    project.run([sys.executable, "-c", f"{imports}\nassert sys.stdout is sys.__stdout__"]).says(0)
