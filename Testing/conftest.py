import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def _own_model_library(tmp_path_factory):
    """No test sees or changes the user's."""
    os.environ["RADIOMICS_ASSIST_MODELS"] = str(tmp_path_factory.mktemp("library"))
