"""Issue problem sets and mark homework. `make course` copies this package into `homework/`."""
