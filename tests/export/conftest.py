import os

import pytest

from tests.export.coq_support import Workshop, require_coq


@pytest.fixture(scope="session")
def coq(tmp_path_factory):
    require_coq()
    base = tmp_path_factory.getbasetemp()
    home = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "coq"
    home.mkdir(exist_ok=True)
    return Workshop(home)
