"""Build the wheel and the source archive from this checkout, with no network."""

from pathlib import Path

from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from support.repository import ROOT


def build_wheel(output_directory, source_directory=ROOT):
    [wheel] = WheelBuilder(str(source_directory)).build(
        directory=str(output_directory), versions=["standard"]
    )
    return Path(wheel)


def build_source_archive(output_directory):
    [archive] = SdistBuilder(str(ROOT)).build(directory=str(output_directory))
    return Path(archive)
