"""Find the mathematical symbols in TeX, so that a deck can define each at its first use."""

import re

_LETTER_COMMANDS = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta kappa lambda mu nu xi pi rho sigma "
    "tau phi varphi chi psi omega Gamma Delta Theta Lambda Sigma Phi Psi Omega ell"
)
# Text, operators, line spacing, the constants pi and e, a density's p and a differential's d.
_NON_SYMBOLS = re.compile(
    r"\\(?:text|operatorname|mathbb|begin|end)\{[^}]*\}|\\\\\[\w+\]|\\pi(?!_)"
    r"|(?<![a-zA-Z\\])(?:p(?=\()|e(?=\^)|d(?=[a-z]|\\(?:theta|zeta)))"
)
_INDICES = {"i", "j"}


def find_symbols(tex: str) -> list[str]:
    """Return the distinct symbols in `tex`, in order of first occurrence."""
    tokens = re.findall(r"\\[a-zA-Z]+|[a-zA-Z]", _NON_SYMBOLS.sub(" ", tex))
    commands = _LETTER_COMMANDS.split()
    letters = (token for token in tokens if token.isalpha() or token[1:] in commands)
    return list(dict.fromkeys(letter for letter in letters if letter not in _INDICES))
