"""A real Chromium, and pages that record what they should never do."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.needs import program

QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)


@contextmanager
def chromium():
    """Hold it for one module at most: it keeps an event loop running in this thread."""
    path = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=list(QUIET))
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def opened(browser, path, *, scripts=True, width=1280, height=800):
    """Fails if the page logs an error, opens a dialog or asks for anything but itself."""
    context = browser.new_context(
        java_script_enabled=scripts, viewport={"width": width, "height": height}, offline=True
    )
    page, faults, url = context.new_page(), [], path.as_uri()
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url != url and faults.append(request.url))
    try:
        page.goto(url)
        yield page
    finally:
        context.close()
    assert faults == []
