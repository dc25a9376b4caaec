import os
import tempfile

import pytest
from hypothesis import configuration, settings

import dlrand

os.environ.setdefault("JAX_PLATFORMS", "cpu")
os.environ["JAX_NUM_CPU_DEVICES"] = "4"
configuration.set_hypothesis_home_dir(os.path.join(tempfile.gettempdir(), "dlrand-hypothesis"))
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def key():
    return dlrand.key(42)


@pytest.fixture(autouse=True)
def deterministic_mode_ends_off():
    yield
    dlrand.use_deterministic_algorithms(False)
