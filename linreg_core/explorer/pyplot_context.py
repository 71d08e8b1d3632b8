"""Making pyplot's functions act on an explorer's panels, and not on the notebook's figures."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.pyplot as plt
from matplotlib._pylab_helpers import Gcf

from linreg_core.exceptions import InputError


@contextmanager
def redirect_pyplot(figures: Sequence[Any]) -> Iterator[None]:
    """Let pyplot see only `figures`, the last being current, and make `plt.show` do nothing.

    Raises
    ------
    InputError
        If the block opens or closes a figure.
    """
    managers = {figure.canvas.manager.num: figure.canvas.manager for figure in figures}
    saved = Gcf.figs, plt.show
    Gcf.figs, plt.show = OrderedDict(managers), lambda *args, **kwargs: None
    try:
        yield
        if Gcf.figs != managers:
            raise InputError(
                "An explorer must draw on the axes that it receives. Remove the call that opens or "
                "closes a figure: plt.figure, plt.subplots, plt.close, panels or show. For another "
                "panel, pass another background function to explore."
            )
    finally:
        Gcf.figs, plt.show = saved
