"""No stream is drawn twice, however a worker is started."""

from pathlib import Path

import pytest
from common import run_python

SCRIPT = Path(__file__).with_name("in_workers.py")


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_processes(method):
    assert run_python(SCRIPT, method) == "passed\n"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_data_loader(method):
    pytest.importorskip("torch")
    assert run_python(SCRIPT, method, "loader") == "passed\n"
