"""Saves a screenshot of the explorer on the demo. It needs Chromium."""

import shutil
import subprocess
import sys
import tempfile

from playwright.sync_api import sync_playwright

command = [sys.executable, "-m", "curator", "demo", "--port=0"]
with (
    tempfile.TemporaryDirectory() as folder,
    subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as demo,
    sync_playwright() as playwright,
):
    try:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 560}, device_scale_factor=1.5)
        page.goto(next(line for line in demo.stdout if "/ui/" in line).strip())
        page.get_by_text("5 lines").wait_for()
        page.wait_for_load_state("networkidle")
        page.screenshot(path=sys.argv[1])
    finally:
        demo.terminate()
