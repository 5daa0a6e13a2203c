import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import ROOT, Server, Visitor

# Animations, and the address bar of each new window, are work that no test looks at.
THRIFT = [
    "--disable-gpu",
    "--force-prefers-reduced-motion",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
]


@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        # Whatever a page asks for, no name resolves, so nothing leaves this machine.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(
            executable_path=program, args=[offline, "--no-proxy-server", *THRIFT]
        )


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`streamlit run app.py`."""
    with Server(tmp_path_factory.mktemp("clone")) as running:
        yield running


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    """A folder into which the wheel has been installed."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=ROOT,
        check=True,
        timeout=300,
    )
    install = [
        "pip",
        "install",
        "--no-index",
        "--no-deps",
        "--target",
        folder / "site",
        *folder.glob("*.whl"),
    ]
    subprocess.run(
        [sys.executable, "-m", *install],
        check=True,
        timeout=300,
        env=os.environ | {"PYTHONPATH": ""},
    )
    return folder / "site"


@pytest.fixture(scope="session")
def installed_server(installation, tmp_path_factory):
    """`cancer-classifier`. It borrows the clone's compiled kernels, which go by content."""
    for cached in (ROOT / "classifier").rglob("*.nb[ic]"):
        if (folder := (installation / cached.relative_to(ROOT)).parent).is_dir():
            shutil.copy(cached, folder)
    command = [shutil.which("cancer-classifier", path=installation / "bin")]
    with Server(
        tmp_path_factory.mktemp("installed"), command, PYTHONPATH=str(installation)
    ) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens tabs, and afterwards checks that none loaded anything from elsewhere."""
    visitors = []

    def open_tab(server, path="", **options):
        visitors.append(Visitor(browser, server, path, **options))
        return visitors[-1].settle()

    yield open_tab
    for visitor in visitors:
        visitor.context.close()
    assert [stray for visitor in visitors for stray in visitor.strays] == []
