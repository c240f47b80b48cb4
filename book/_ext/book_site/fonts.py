"""Copy the theme's fonts from their packages into the site."""

import shutil
from pathlib import Path

import font_source_sans_pro
import font_source_serif_pro
from sphinx.application import Sphinx

FONT_DIRECTORIES = {
    "SourceSerifPro": Path(font_source_serif_pro.font_directory),
    "SourceSansPro": Path(font_source_sans_pro.font_directory),
}
FONT_STYLES = ["Regular", "It", "Semibold", "SemiboldIt"]


def copy_fonts(app: Sphinx) -> None:
    target = Path(app.outdir) / "_static" / "fonts"
    target.mkdir(parents=True, exist_ok=True)
    for family, source in FONT_DIRECTORIES.items():
        shutil.copyfile(source / "LICENSE.txt", target / f"{family}-LICENSE.txt")
        for style in FONT_STYLES:
            shutil.copyfile(source / f"{family}-{style}.ttf", target / f"{family}-{style}.ttf")
