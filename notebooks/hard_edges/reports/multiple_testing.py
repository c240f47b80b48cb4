"""Control the family-wise error rate of a set of model checks."""

import pandas as pd

FAMILYWISE_ERROR_RATE = 0.01


def apply_bonferroni_threshold(p_values: dict[str, float]) -> pd.DataFrame:
    """Tabulate `p_values`, with an `alarm` column that flags those below the threshold."""
    table = pd.Series(p_values, dtype=float).rename_axis("check for").to_frame("p-value")
    threshold = FAMILYWISE_ERROR_RATE / max(len(table), 1)
    return table.assign(threshold=threshold, alarm=table["p-value"] < threshold)
