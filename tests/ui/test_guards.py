import logging
import os
import tempfile
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
from streamlit import config

from classifier.data.reading import ReadOptions, read_file
from classifier.errors import InputError
from classifier.ui.guards import keep_values_out_of_logs
from tests.ui.file_formats import WRITERS

ROOT = Path(__file__).parents[2]


def test_the_log_gets_the_place_of_an_error_but_no_value(caplog):
    factory, cell = logging.getLogRecordFactory(), "Jane" + " Roe"
    keep_values_out_of_logs()
    try:
        float(cell)
    except ValueError as error:
        logging.getLogger("any library").exception("Failed: %s", error)
    finally:
        logging.setLogRecordFactory(factory)
    assert "float(cell)" in caplog.text
    assert "ValueError" in caplog.text
    assert cell not in caplog.text


def test_streamlit_knows_every_setting_and_the_private_ones_are_set():
    sections = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())
    settings = {
        f"{section}.{key}": value
        for section in sections.keys() - {"theme"}
        for key, value in sections[section].items()
    }
    assert settings.keys() <= config.get_config_options().keys()
    assert settings["client.showErrorDetails"] == "none"
    for name in (
        "server.showEmailPrompt",
        "browser.gatherUsageStats",
        "client.showErrorLinks",
        "logger.enableRich",
    ):
        assert settings[name] is False


def test_no_cache_is_shared_between_users():
    sources = [*ROOT.glob("classifier/**/*.py"), *ROOT.glob("pages/*.py"), ROOT / "app.py"]
    assert len(sources) > 50
    for path in sources:
        text = path.read_text(encoding="utf-8")
        assert not any(cache in text for cache in ("cache_data", "cache_resource", "lru_cache")), (
            path
        )


@pytest.mark.parametrize("ending", WRITERS)
def test_no_reader_writes_a_file_or_prints_a_cell(ending, clinic, tmp_path, monkeypatch, capfd):
    whole = WRITERS[ending](clinic)
    for name in ("TMPDIR", "TEMP", "TMP", "HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    os.utime(tmp_path, (0, 0))  # a file that comes and goes renews this, also one made in C
    assert read_file(whole, ReadOptions()).table["id"].tolist() == clinic["id"].tolist()
    with suppress(InputError):
        read_file(whole[: len(whole) * 2 // 3], ReadOptions())
    assert tmp_path.stat().st_mtime == 0
    assert capfd.readouterr() == ("", "")
