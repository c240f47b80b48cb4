"""`python -m course`, run in `book/_ext` after the book is built, writes `_build/course`."""

import sys
from pathlib import Path

from book_format import read_lessons
from book_site.downloads import publish_downloads

from .build import build_course
from .lecture import build_lecture
from .outputs import attach_cached_outputs, execute_assessments

root = Path(__file__).resolve().parents[3]
output_directory = root / "_build" / "course"
try:
    executed = attach_cached_outputs(root, read_lessons(root))
    lecture_slides = build_lecture(root, executed)
    build_course(root, executed, output_directory, lecture_slides, execute_assessments(root))
except ValueError as error:
    sys.exit(f"The course was not built. {error}")
student_directory, slides_directory = output_directory / "student", output_directory / "slides"
publish_downloads(root / "_build/html", student=student_directory, slides=slides_directory)
print(f"Hand out {student_directory}\nOpen {slides_directory / 'index.html'}")
