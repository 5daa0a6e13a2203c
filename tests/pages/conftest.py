import re
import shutil
import threading
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

import app
from classifier.study import validation
from classifier.study.session import Session
from classifier.ui.workspace import Workspace

ROOT = Path(__file__).parents[2]


class Dashboard:
    """AppTest, addressed by the words on the page."""

    def __init__(self, entry):
        self.app = AppTest.from_file(str(entry), default_timeout=120).run()

    @property
    def space(self):
        return self.app.session_state["workspace"]

    @property
    def text(self):
        kinds = ("markdown", "caption", "success", "info", "warning", "error")
        parts = [element.value for kind in kinds for element in self.app.get(kind)]
        parts += [element.proto.body for element in self.app.get("html")]
        return re.sub(r"(?s)<style>.*?</style>|\\", "", " ".join(parts))

    @property
    def charts(self):
        return {chart.proto.alt: chart.proto.spec for chart in self.app.get("plotly_chart")}

    def run(self):
        self.app.run()
        assert not self.app.exception
        assert "Something went wrong" not in self.text
        return self

    def go(self, page):
        self.app.switch_page(f"pages/{page}.py")
        return self.run()

    def widget(self, label):
        found = [
            node
            for node in self.app.main
            if str(getattr(node, "label", "")).startswith(label) and hasattr(node, "set_value")
        ]
        assert found, f"no widget “{label}” on: {self.text[-600:]}"
        return found[0]

    def set(self, label, value):
        self.widget(label).set_value(value)
        return self.run()

    def click(self, label):
        return self.set(label, True)

    def open(self, key, tab=None):
        """Open a tab, or with no `tab` an expander. AppTest cannot click either."""
        self.space.notes[key if tab else f"unfolded {key}"] = tab or True
        return self.run()

    def measures(self, judge=None):
        """The Evaluate page's text on every model."""
        self.space.choose(repeats=1, folds=3)
        self.go("evaluate").open("evaluation view", "Measures")
        return (self.set("Judge", judge) if judge else self).text

    def upload(self, content, label="A table", name="patients.csv"):
        data = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
        return self.set(label, (name, data, "application/octet-stream"))


@pytest.fixture(scope="session")
def entry(tmp_path_factory):
    """AppTest runs a script, and looks for pages beside it."""
    folder = tmp_path_factory.mktemp("entry")
    shutil.copytree(ROOT / "pages", folder / "pages")
    (folder / "entry.py").write_text("import app\n\napp.main()\n")
    return folder / "entry.py"


def _folds_at_once(space):
    job = Session.start_folds(space)
    assert job.done.wait(100)
    return job


@pytest.fixture
def folds_may_finish(new_user, monkeypatch):
    """Pages wait for no fold, and each fold waits for a release of this semaphore."""
    permits, fit = threading.Semaphore(0), validation._fit_fold
    monkeypatch.delattr(Workspace, "start_folds")
    monkeypatch.setattr("classifier.ui.waiting.first_result", lambda job, so_far: so_far())
    monkeypatch.setattr(validation, "thread_count", lambda _: 1)
    monkeypatch.setattr(
        validation, "_fit_fold", lambda *given: permits.acquire(timeout=100) and fit(*given)
    )
    yield permits
    permits.release(1000)


@pytest.fixture
def new_user(entry, monkeypatch):
    monkeypatch.setattr(Workspace, "start_folds", _folds_at_once, raising=False)
    monkeypatch.setattr(Workspace, "look_ahead", lambda space: None)
    monkeypatch.setattr("classifier.ui.waiting.QUIET_SECONDS", 100)
    # Beside a pages folder, AppTest would skip the entry script, as st.App never does.
    monkeypatch.setattr(
        "streamlit.runtime.scriptrunner.script_runner._mpa_v1", lambda _: app.main()
    )
    # Tests of the pages need no ten folds five times over.
    monkeypatch.setattr("classifier.study.validation.default_effort", lambda *_: (3, 1))
    return lambda: Dashboard(entry)


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def example(user):
    user.click("Use the example").space.choose(repeats=1, folds=3)
    return user.go("train")
