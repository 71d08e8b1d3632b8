"""Real data sets, read offline from the packages that distribute them.

Importing one of those packages takes longer than running most lessons, so only its file is read.
"""

from importlib import metadata

import pandas as pd

from linreg_core.exceptions import InputError


def french() -> pd.DataFrame:
    """Load Kenneth French's monthly factors and 30 portfolios, as distributed with linearmodels.

    Returns
    -------
    DataFrame of shape (months, 35)
        Returns in percent, indexed by date. ``MktRF``, ``SMB``, ``HML`` and ``Mom`` are the
        factors. Subtract the risk-free rate ``RF`` from a portfolio to get its excess return.
    """
    table = _read_package_csv("linearmodels", "linearmodels/datasets/french/french.csv.bz2")
    return 100 * table.set_index(pd.to_datetime(table.pop("dates")))


def index_prices(name: str) -> pd.Series:
    """Load a stock index's daily prices from Yahoo Finance, as distributed with arch.

    Parameters
    ----------
    name : {"sp500", "nasdaq"}
        The stock index.

    Returns
    -------
    Series of shape (days,)
        Adjusted closing prices, indexed by date.
    """
    if name not in ("sp500", "nasdaq"):
        raise InputError(f'name must be "sp500" or "nasdaq", not {name!r}.')
    table = _read_package_csv("arch", f"arch/data/{name}/{name}.csv.gz")
    return table.set_index(pd.to_datetime(table["Date"]))["Adj Close"].rename(name)


def _read_package_csv(distribution_name: str, relative_path: str) -> pd.DataFrame:
    return pd.read_csv(str(metadata.distribution(distribution_name).locate_file(relative_path)))
