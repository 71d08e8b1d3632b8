import os
from unittest import mock

import pytest
from filelock import FileLock

from linreg_core.site.builder import build_site
from tests.content.audit import create_audit_environment
from tests.support import ROOT


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The directory of the built site. LINREG_SITE names one that is built already."""
    if "LINREG_SITE" in os.environ:
        return ROOT / os.environ["LINREG_SITE"]
    (ROOT / "_build").mkdir(exist_ok=True)
    audited = create_audit_environment(tmp_path_factory.mktemp("ipython"), ROOT / "notebooks")
    # The first worker to need the site builds it.
    with FileLock(ROOT / "_build" / "tests.lock"), mock.patch.dict(os.environ, audited):
        return build_site(ROOT, ROOT)
