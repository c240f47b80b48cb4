"""`python -m book_pdf` prints `_build/html` to `_build/hard-edges.pdf`."""

import sys
from pathlib import Path

import chromium
from book_site.downloads import publish_downloads

from .pages import read_parts
from .printing import ContentTooWideError, print_book

ROOT = Path(__file__).parents[3]
SITE_DIRECTORY, PDF_PATH = ROOT / "_build" / "html", ROOT / "_build" / "hard-edges.pdf"

if not (SITE_DIRECTORY / "index.html").is_file():
    sys.exit(f"{SITE_DIRECTORY / 'index.html'} does not exist. Build the book first.")
try:
    with chromium.launch_browser(chromium.find_executable()) as browser:
        print_book(browser, read_parts(ROOT, SITE_DIRECTORY), SITE_DIRECTORY, PDF_PATH)
except (chromium.BrowserNotFoundError, ContentTooWideError) as error:
    sys.exit(str(error))
publish_downloads(SITE_DIRECTORY, pdf=PDF_PATH)
print(f"Open {PDF_PATH}")
