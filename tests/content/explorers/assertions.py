"""Assertions about an explorer's panels."""


def assert_in_view(ax, x, y=()):
    """Assert that `x` is not empty, and that `x` and `y` are within the limits of `ax`."""
    assert len(x) > 0
    for values, (low, high) in [(x, ax.get_xlim()), (y, ax.get_ylim())]:
        assert all(low <= value <= high for value in values)
