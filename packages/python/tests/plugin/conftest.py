"""These tests need the wheel, or else the package on PYTHONPATH and the command in MNEMOTEST."""

import pytest
from support import Project


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    yield project
    assert not list(project.temporary.glob("mnemotest-run-*"))
