"""Render the Jinja templates in `templates/`."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def render_template(name: str, /, **context: object) -> str:
    return _ENVIRONMENT.get_template(name).render(context)


def write_template(path: Path, name: str, /, **context: object) -> None:
    path.write_text(render_template(name, **context), encoding="utf-8")
