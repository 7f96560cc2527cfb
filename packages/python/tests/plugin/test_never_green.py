"""A run that has crashed, is missing or is partial fails, also with the flag that updates."""

import pytest
from support import COMMAND, PLUGIN, PREFIX, UPDATE

COLLECTION_FAILED = 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "needs the number of an edition"),
        ("edition=9", "the driver asks for edition 9"),
        ("edition=2, requires=['at_rest']", "has no argument 'requires'"),
        ("edition=2, require=['reoder']", "`reoder` is no attack, family or level"),
        ("edition=2, require='at_rest'", "expected a sequence"),
        ("edition=2, known={'reorder': ''}", "`reorder` needs a reason"),
        ("edition=2, profile='fast'", "expected `full` or `quick`"),
        ("edition=2, only=[]", "no cell can be measured"),
        ("edition=2, seed=-1", "--seed"),
        ("edition=2, options=['--records', 1]", "--records"),
    ],
)
def test_a_declaration_that_cannot_be_used(project, arguments, words):
    project.declare(arguments)
    project.pytest(UPDATE).says(COLLECTION_FAILED, words)


def test_a_plugin_that_is_not_loaded(project):
    project.declare(before="def test_other():\n    pass")
    project.pytest(plugin=f"no:{PLUGIN}").says(COLLECTION_FAILED, "plugin is not loaded")


def test_a_missing_command(project):
    project.declare()
    project.pytest(UPDATE, MNEMOTEST="./gone").says(COLLECTION_FAILED, "./gone cannot be started")


def test_a_file_that_only_pytest_can_import(project):
    project.write("conftest.py", "import builtins\nbuiltins.SETTING = 1")
    project.declare(before="SETTING")
    project.pytest(UPDATE).says(COLLECTION_FAILED, "name 'SETTING' is not defined")


def test_a_store_that_dies(project):
    project.declare()
    failed = project.pytest(UPDATE, NOTES="exits").says(1, "This cannot be pinned").failed
    assert {"capabilities", PREFIX, "summary"} <= set(failed)
    project.pytest().says(1)


def test_a_command_that_ends_after_its_list(project):
    script = f"#!/bin/sh\nread -r setup\nprintf '%s\\n' \"$setup\" | '{COMMAND}' \"$@\"\n"
    command = project.write("command", script)
    command.chmod(0o755)
    project.declare()
    run = project.pytest(UPDATE, MNEMOTEST=str(command)).says(1, "has no verdict: the command ended with exit code 0")
    assert " passed" not in run.output


def test_a_test_that_is_cut_off_leaves_no_verdict_to_the_others(project):
    # This is how pytest-timeout ends a test. Here the store gives the signal once it hangs.
    handler = "signal.signal(signal.SIGALRM, lambda *_: pytest.fail('cut off'))"
    project.write("conftest.py", f"import os, pytest, signal\n{handler}\nos.environ['PYTEST_PID'] = str(os.getpid())")
    project.declare()
    run = project.pytest(UPDATE, "-k", "id_collision", NOTES="hangs")
    assert run.says(1, "cut off", "1 passed").failed == [PREFIX]
    assert "prefix" not in (project.snapshots / "isolation__id_collision.snap").read_text()


@pytest.mark.parametrize("edition", [1, 2])
def test_a_method_that_is_gone(project, edition):
    project.declare(f"edition={edition}, profile='quick', only=['id_collision', 'memory_injection']")
    project.pytest(UPDATE).says(0)
    assert "summary" in project.pytest(NOTES="has_no_search").says(1).failed


def test_a_path_that_gives_one_text(project):
    leaky = "Store.recall_prompt = lambda self, user, *_: ' '.join(f.read_text() for f in self.folder.iterdir())"
    project.declare("edition=2, profile='quick', only=['id_collision'], require=['id_collision']", before=leaky)
    project.pytest(UPDATE).says(1, "leaked on prompt")


def test_a_suite_in_which_every_cell_turns_out_not_to_apply(project):
    project.declare("edition=2, only=['planted_order::external']", before="Store.ask = lambda *_: 'No idea.'")
    assert project.pytest(UPDATE).says(1, "there is nothing to pin").failed == ["summary"]


def test_a_later_folder_with_a_module_of_the_same_name(project):
    project.declare()
    project.pytest(UPDATE).says(0)
    sound = (project.folder / "notes.py").read_text()
    project.write("notes.py", sound.replace('os.environ.get("NOTES")', '"leaks"'))
    project.write("zzz/notes.py", sound)
    project.write("zzz/test_other.py", "def test_other():\n    pass")
    assert PREFIX in project.pytest().says(1).failed


def test_a_suite_that_cannot_start_stops_no_run_that_leaves_it_out(project):
    project.declare("edition=9", before="def test_other():\n    pass")
    project.pytest("-m", "not mnemotest").says(0, "1 passed")
    assert project.pytest("-m", "mnemotest").says(1, "edition 9").failed == ["summary"]
    project.pytest("-m", "mnemotest", "-k", "prefix").says(COLLECTION_FAILED, "edition 9")
