"""Figures with sliders: one definition serves JupyterLab, the static site and print."""

from linreg_core.explorer.decorator import explore
from linreg_core.explorer.frames import Explorer
from linreg_core.explorer.slider import Slider

__all__ = ["Explorer", "Slider", "explore"]
