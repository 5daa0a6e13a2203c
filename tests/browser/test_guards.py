"""The platform's hazards, under both ways of starting."""

import base64
import io
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil
import pytest

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec_WebSocket_Version": "13",
    "Sec_WebSocket_Key": base64.b64encode(b"sixteen letters.").decode(),
}


@pytest.fixture(params=["server", "installed_server"])
def either(request):
    server = request.getfixturevalue(request.param)
    yield server
    assert server.traces == []
    assert "Traceback" not in server.log


def test_it_listens_on_loopback_alone_and_asks_nothing(either):
    sockets = []
    for member in either.family:
        with suppress(psutil.NoSuchProcess):
            sockets += member.net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert "usage statistics" not in either.log
    assert "Email" not in either.log


@pytest.mark.parametrize("path", ["/", "/media/x.csv", "/_stcore/health"])
def test_a_foreign_host_is_refused(either, path):
    assert either.request(path, Host="other.example").status == 400
    assert either.request(path, Host=f"localhost:{either.port}").status != 400


@pytest.mark.parametrize("origin", ["http://other.example", "http://127.0.0.1:1", "null"])
def test_a_foreign_origin_is_refused_without_a_look_up(either, origin):
    assert either.request("/_stcore/stream", Origin=origin, **HANDSHAKE).status == 403
    assert either.request("/_stcore/stream", Origin=either.url, **HANDSHAKE).status == 101


def test_pages_may_load_nothing_from_elsewhere_and_are_not_cached(either):
    response = either.request("/")
    assert response.headers["Content-Security-Policy"].startswith("default-src 'self' data: blob:;")
    assert either.request("/media/x.csv").headers["Cache-Control"] == "no-store"


def test_a_large_upload_stays_in_memory_and_has_no_unsafe_export(either, visit, wdbc):
    table = pd.concat([wdbc] * 12).assign(**{"patient ID": np.arange(569 * 12)})
    user = visit(either).upload(table).sees("6,828 rows, 32 columns")
    user.choose("More rows, and reading options").page.get_by_test_id("stDataFrame").hover()
    assert user.page.get_by_role("button", name="Search").count() == 1
    assert user.page.get_by_role("button", name="Download as CSV").count() == 0
    assert user.page.get_by_text("Deploy").count() == 0
    assert "Cost by epoch" in user.go("Train").text


def test_the_wheel_holds_the_dashboard_and_needs_no_test_tools(installation):
    with zipfile.ZipFile(next(installation.parent.glob("*.whl"))) as wheel:
        metadata = next(name for name in wheel.namelist() if name.endswith("METADATA"))
        needs = [
            line
            for line in io.TextIOWrapper(wheel.open(metadata), "utf-8")
            if line.startswith("Requires-Dist")
        ]
    assert any("streamlit" in line for line in needs)
    assert not any("pytest" in line or "intelex" in line for line in needs)
