"""Input, model checks, figures and messages for the notebooks *Your window* and *Your path*.

Downloaded copies of them call the names that `window` and `path` export, so those are fixed.
"""
