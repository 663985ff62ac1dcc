import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def assets():
    """The folder of public test models, which is not part of the repository."""
    folder = Path(os.environ.get("VEDUTA_ASSETS", Path(__file__).parents[2] / "shared" / "assets"))
    if not folder.is_dir():
        reason = "the test models are absent: set VEDUTA_ASSETS to their folder"
        (pytest.fail if os.environ.get("VEDUTA_REQUIRE_ALL_TESTS") else pytest.skip)(reason)
    return folder
