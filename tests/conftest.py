import gc
import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest
import websocket
from hypothesis import settings
from playwright.sync_api import sync_playwright

matplotlib.use("Agg")
os.environ["PLAINSCORE_QUIET"] = "1"  # Or what a command prints would depend on the load.
os.environ["SOURCE_DATE_EPOCH"] = "1780000000"  # Or two fits around midnight would differ.
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


def pytest_collection_finish():
    """What is loaded by now stays to the end, so the garbage collector need not search it."""
    gc.freeze()


@pytest.fixture(scope="session")
def reference():
    """The folder of third-party tables with R's answers, which the project does not ship."""
    folder = os.environ.get("PLAINSCORE_REFERENCE")
    if not folder:
        pytest.skip("set PLAINSCORE_REFERENCE to the folder of third-party reference tables")
    return Path(folder)


# Not for the whole session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    chromium = next(filter(None, map(shutil.which, names)), None)
    if not chromium:
        pytest.skip("the browser tests need chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


CENTRE = """(part => {
  part.scrollIntoView({block: "center", behavior: "instant"});
  const {x, y, width, height} = part.getClientRects()[0];
  return {x: Math.round(x + width / 2), y: Math.round(y + height / 2)};
})"""


def until(is_done, seconds=90):
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)


class Firefox:
    """Sends WebDriver BiDi commands to a stock Firefox, which Playwright cannot drive."""

    until = staticmethod(until)

    def __init__(self, socket, downloads):
        self.socket, self.downloads = socket, downloads
        self.send("session.new", capabilities={})
        self.tab = {"context": self.send("browsingContext.create", type="tab")["context"]}
        window = {"width": 1280, "height": 800}
        self.send("browsingContext.setViewport", **self.tab, viewport=window)

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self.socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, path):
        self.send("browsingContext.navigate", **self.tab, url=path.as_uri(), wait="complete")

    def value(self, expression, after=""):
        script = f"{{ {after}; JSON.stringify({expression}) }}"
        found = self.send("script.evaluate", expression=script, target=self.tab, awaitPromise=False)
        assert found["type"] == "success", found
        return json.loads(found["result"]["value"])

    def press(self, selector, drag=0, pointer="mouse"):
        at = self.value(f"{CENTRE}(document.querySelector({selector!r}))")
        steps = [
            {"type": "pointerMove", **at},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "x": at["x"] + drag, "y": at["y"]},
            {"type": "pointerUp", "button": 0},
        ]
        self.act("pointer", steps, id=pointer, parameters={"pointerType": pointer})

    def act(self, kind, steps, **more):
        """Use the mouse, the keyboard or the wheel, as a person would."""
        device = {"type": kind, "id": kind, "actions": steps} | more
        self.send("input.performActions", **self.tab, actions=[device])


@pytest.fixture(scope="session")
def start_firefox(tmp_path_factory):
    """Runs Firefox, set to a language, for the length of a ``with`` block."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("this test needs Firefox on the PATH")

    @contextmanager
    def start(language="en-GB"):
        profile, downloads = map(tmp_path_factory.mktemp, ("profile", "downloads"))
        settings = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
        settings["intl.accept_languages"] = language
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in settings.items())
        (profile / "user.js").write_text("".join(lines))
        command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, **quiet) as process:
            try:
                record = profile / "WebDriverBiDiServer.json"
                until(lambda: record.exists() and record.read_text().strip().endswith("}"))
                address = "ws://{ws_host}:{ws_port}/session".format(
                    **json.loads(record.read_text())
                )
                socket = websocket.create_connection(address, timeout=90, suppress_origin=True)
                yield Firefox(socket, downloads)
                socket.close()
            finally:
                process.terminate()

    return start


@pytest.fixture(scope="session")
def watch():
    """Starts a list of a page's errors, dialogs, and requests that leave ``home``."""

    def start(page, home):
        faults = []

        def block(route):
            faults.append(f"outside request: {route.request.url}")
            route.abort()

        page.route(lambda url: not url.startswith((home, "data:", "blob:")), block)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        return faults

    return start


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In a complete CI set-up, a skipped test is a test that failed to run."""
    report = yield
    complete = os.environ.get("CI") and os.environ.get("PLAINSCORE_REFERENCE")
    if complete and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
    return report
