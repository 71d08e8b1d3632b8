"""The examples in book/explorers.md work as the page says."""

import re

import pytest

from tests.content.explorers.loading import parse_numbers
from tests.support import ROOT


@pytest.fixture(scope="module")
def namespace():
    variables = {}
    page = (ROOT / "book" / "explorers.md").read_text(encoding="utf-8")
    for source in re.findall(r"(?s)```python\n(.*?)```", page):
        exec(source, variables)
    return variables


@pytest.mark.parametrize("days", [2, 25, 400])
def test_example_shows_standard_error_of_mean(namespace, days):
    explorer = namespace["sample_means"]
    actual_days, sd = parse_numbers(explorer.render_frame(days=days).caption)
    assert (actual_days, sd) == (days, pytest.approx(days**-0.5, rel=0.1))
    assert sd == round(namespace["simulate_means"](days, 0.1, 1000, 0).std(), 3)


def test_example_uses_cached_background_at_its_start(namespace):
    explorer = namespace["sample_means"]
    explorer.render_frame()
    explorer.render_frame()
    assert explorer.canvases[0].is_cached
