"""Reading of text tables and workbooks."""

from .table import FilePath, read_table

__all__ = ["FilePath", "read_table"]
