"""The headings of references in exported notebooks."""

from course.references import read_references


def test_headings_give_authors_and_year_and_are_unique(tmp_path):
    authors = {
        "one": r"M{\"u}ller, A.",
        "two": "van Dam, A. and Beta, B.",
        "three": "Gamma, A. and Beta, B. and Delta, C.",
        "four": "Gamma, A. and Delta, C. and Beta, B.",
    }
    (tmp_path / "sample.bib").write_text(
        "".join(
            f"@misc{{{key}, author={{{names}}}, title={{Sample}}, year=2001}}\n"
            for key, names in authors.items()
        )
    )
    references = read_references(tmp_path / "sample.bib")
    assert {key: reference.heading for key, reference in references.items()} == {
        "one": "Muller 2001",
        "two": "van Dam and Beta 2001",
        "three": "Gamma et al. 2001a",
        "four": "Gamma et al. 2001b",
    }
