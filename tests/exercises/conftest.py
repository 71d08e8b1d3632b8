import pytest

from linreg_core.exercises import check, practice
from linreg_core.exercises.variant_store import VariantStore


@pytest.fixture(autouse=True)
def reset_practice_state(monkeypatch):
    monkeypatch.setattr(practice, "_store", VariantStore(None))
    practice._hint_counts.clear()


@pytest.fixture
def get_feedback(capsys):
    """Return a function that calls `check` and returns its output on one line."""

    def run_check(question_id, *args, **parts):
        check(question_id, *args, **parts)
        return " ".join(capsys.readouterr().out.split())

    return run_check
