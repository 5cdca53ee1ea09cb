"""Take the manual's pictures of `fieldcard open`, by making a card for the tutorial's goats in Chromium."""

import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

DOCS = Path(__file__).resolve().parent.parent / "docs"
IS_IDLE = """() => document.readyState === 'complete' && document.body.dataset.saved !== 'saving'
    && !document.querySelector('[data-state=updating], [aria-busy]')"""
FIELDS = ("Name on the label", "Strength in %", "How it is given", "Dose in mg/kg", "Meat", "Milk")
LABELS = [
    ("Examplazole 2.5%", "2.5", "By mouth", "7.5", "14", "4"),
    ("Fictamycin 20%", "20", "Into a muscle", "20", "28", "7"),
]
COMMON = {"Smallest mark on the syringe": "0.5", "Approved by": "Example Animal Aid"}


def press(page: Page, words: str) -> None:
    page.locator("a, button, label").filter(has_text=words).first.click()
    page.wait_for_function(IS_IDLE)


def take_picture(page: Page, path: Path) -> None:
    page.wait_for_function(IS_IDLE)
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur(), scrollTo(0, 0)")
    picture = Image.open(BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    picture.quantize(128, Image.Quantize.FASTOCTREE).save(path, optimize=True)


def make_card(page: Page, images: Path) -> None:
    page.add_style_tag(content="main > .foot { display: none }")  # it names the temporary folder
    take_picture(page, images / "open-start.png")
    press(page, "From your own spreadsheet")
    press(page, "Goats")
    page.set_input_files("#file", DOCS / "tutorial/goats.csv")
    press(page, "Read the spreadsheet")
    press(page, "Next: see the rule")
    take_picture(page, images / "open-verdict.png")
    for link, label in zip(("Products", "Add another product"), LABELS, strict=True):
        press(page, link)
        for field, text in (dict(zip(FIELDS, label, strict=True)) | COMMON).items():
            page.get_by_label(field, exact=True).fill(text)
        page.wait_for_function(IS_IDLE)
    take_picture(page, images / "open-products.png")
    press(page, "Name and logo")
    press(page, "Mark every side as an example")
    press(page, "Print")
    take_picture(page, images / "open-print.png")


def main(images: Path) -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        command = [sys.executable, "-m", "fieldcard", "open", folder, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1280, "height": 720}, bypass_csp=True)
                page.set_default_timeout(120_000)
                page.goto(server.stdout.readline().strip())
                make_card(page, images)
            finally:
                server.terminate()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DOCS / "images")
