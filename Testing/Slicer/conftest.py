import pytest

from launcher import SLICER


@pytest.fixture(scope="session", autouse=True)
def _needs_slicer():
    if not SLICER:
        pytest.skip("SLICER NOT FOUND, SO THE PANEL WAS NOT TESTED: set SLICER or put Slicer on PATH")
