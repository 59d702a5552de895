"""The test time that failures took."""

import pandas as pd

from triage.figures.monthly import MonthlyFigures
from triage.figures.months import MonthRange


def seconds_lost(whole: MonthlyFigures, span: MonthRange) -> pd.DataFrame:
    """A row for each month of the span, and a column for each category that took any time."""
    columns = ["month", "category", "seconds"]
    rows = pd.DataFrame(
        list(whole.failing(span).filter(seconds__gt=0).values_list(*columns)), columns=columns
    )
    table = rows.groupby(["month", "category"])["seconds"].sum().unstack(fill_value=0)
    return table.reindex(span.months, fill_value=0)
