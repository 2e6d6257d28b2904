"""Takes docs/preview.jpg, a screenshot of a preview of synthetic aerials. It needs Chromium and a build."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "build/bin"
PIPELINE = "median(3) | exposure(1.4) | unsharp(2, amount=1.2)"


def main() -> None:
    picture = ROOT / "docs/preview.jpg"
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        subprocess.run([PROGRAMS / "pixweld-aerials", "aerials"], cwd=folder, check=True)
        command = [str(PROGRAMS / "pixweld"), "preview", "aerials", PIPELINE, "--no-open"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as preview:
            try:
                assert preview.stdout
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1280, "height": 760})
                page.goto(preview.stdout.readline())
                page.get_by_role("option", name="aerial_13").click()
                page.wait_for_timeout(500)
                page.click("#actual")
                page.mouse.move(600, 300)
                page.wait_for_timeout(500)
                page.screenshot(path=picture, quality=90)
            finally:
                preview.terminate()


if __name__ == "__main__":
    main()
