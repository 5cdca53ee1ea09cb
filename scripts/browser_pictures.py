"""Take the manual's pictures of `fieldcard open`, by following the tutorial in Chromium."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

DOCS = Path(__file__).resolve().parent.parent / "docs"
IS_IDLE = """() => document.readyState === 'complete' && document.body.dataset.saved !== 'saving'
    && !document.querySelector('[data-state=updating], [aria-busy]')"""
FIELDS = (
    *("Name on the label", "Strength in %", "How it is given", "Smallest mark on the syringe"),
    *("Dose in mg/kg", "Safe range, lowest", "Safe range, highest", "Meat", "Milk"),
)
LABELS = [
    ("Examplazole 2.5%", 2.5, "By mouth", 0.5, 7.5, 6, 15, 14, 4),
    ("Examplamectin 1%", 1, "Under the skin", 0.1, 0.2, 0.16, 0.4, 28, "never"),
    ("Examplacycline 10%", 10, "Into a muscle", 0.2, 10, 8, 18, 21, 7),
]


def press(page: Page, words: str) -> None:
    page.locator("a, button, label").filter(has_text=words).first.click()
    page.wait_for_function(IS_IDLE)


def take_picture(page: Page, path: Path) -> None:
    page.wait_for_function(IS_IDLE)
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur(), scrollTo(0, 0)")
    page.screenshot(path=path, animations="disabled")


def make_card(page: Page, images: Path) -> None:
    press(page, "From your own spreadsheet")
    press(page, "Goats")
    page.set_input_files("#file", DOCS / "tutorial/goats.csv")
    press(page, "Read the spreadsheet")
    press(page, "Next: see the rule")
    page.get_by_label("Which miss does more harm").select_option("antibiotic")
    take_picture(page, images / "browser-verdict.png")
    for number, label in enumerate(LABELS):
        press(page, "Add another product" if number else "Products")
        for field, value in (*zip(FIELDS, label, strict=True), ("Approved by", "Example Animal Aid")):
            page.get_by_label(field, exact=True).fill(str(value))
        page.wait_for_function(IS_IDLE)
    take_picture(page, images / "browser-products.png")
    press(page, "Name and logo")
    page.set_input_files("[type=file]", DOCS / "tutorial/logo.svg")
    page.get_by_alt_text("Your logo").wait_for()
    press(page, "Mark every side as an example")
    press(page, "Print")
    take_picture(page, images / "browser-print.png")


def main(images: Path) -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        command = [sys.executable, "-m", "fieldcard", "open", folder, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                page.set_default_timeout(120_000)
                page.goto(server.stdout.readline().strip())
                make_card(page, images)
            finally:
                server.terminate()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DOCS / "images")
