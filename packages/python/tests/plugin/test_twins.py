"""The same model in Python and in Rust has the same tables. The Rust tests keep theirs up to date."""

import shutil

import pytest
from support import ROOT, TESTS, UPDATE, tables


@pytest.mark.parametrize(
    ("suite", "in_rust"), [("Twin", "bridge__twin__generated__"), ("AllowList", "released__allow_list__")]
)
def test_both_languages_pin_the_same_tables(project, suite, in_rust):
    shutil.copy(TESTS / "suites/twins.py", project.folder / "test_twins.py")
    project.pytest(f"test_twins.py::{suite}", UPDATE).says(0)

    found = tables(project.folder / "snapshots/test_twins" / suite)
    expected = tables(ROOT / "snapshots", in_rust)
    if "0_summary" not in expected:  # In Rust, edition 1 has none.
        del found["0_summary"]
    assert found == expected
