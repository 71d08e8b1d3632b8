"""`fresh` numbers across Run All, kernel restarts and damaged files."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from linreg_core.exceptions import InputError
from linreg_core.exercises import data, fresh, hint, practice, solution
from linreg_core.exercises.variant_store import DIRECTORY_NAME, VariantStore, find_store_directory
from tests.support import ROOT

QUESTION_ID, BOOK_ANSWER = "review-2", (0.8, 1.6)
RIGHT_FEEDBACK = "✓ a: Right. ✓ found: Right."


def compute_answer():
    sample = data(QUESTION_ID)
    a = sample.signal / (sample.signal + sample.noise)
    return a, a * sample.slope


@pytest.fixture
def restart(tmp_path, monkeypatch):
    """Start a session that stores in `tmp_path`, and return a function that starts another."""

    def start_session(directory=tmp_path):
        monkeypatch.setattr(practice, "_store", VariantStore(directory))

    start_session()
    return start_session


def test_fresh_repeats_its_draw_and_suggests_another(restart):
    statement, answer = str(fresh(QUESTION_ID)), compute_answer()
    fresh(QUESTION_ID, seed=int(re.search(r"seed=(\d+)", statement)[1]))
    assert compute_answer() != answer
    assert str(fresh(QUESTION_ID)) == statement
    assert compute_answer() == answer


@pytest.mark.parametrize("options", [{}, {"seed": 7}, {"book": True}])
def test_last_choice_survives_restart(options, restart, get_feedback):
    fresh(QUESTION_ID, seed=3)
    fresh(QUESTION_ID, **options)
    answer = compute_answer()
    restart()
    assert compute_answer() == answer
    assert get_feedback(QUESTION_ID, *answer).startswith(RIGHT_FEEDBACK)


def test_restored_numbers_are_shown_without_the_fresh_cell(restart, get_feedback):
    fresh(QUESTION_ID)
    restart()
    outputs = [get_feedback(QUESTION_ID, answer) for answer in (..., 0.1)]
    for output in [*outputs, str(hint(QUESTION_ID)), str(solution(QUESTION_ID))]:
        assert f"noise={data(QUESTION_ID).noise}" in output
        assert "book=True" in output


def test_right_answers_to_earlier_numbers_stay_right(restart, get_feedback):
    get_feedback(QUESTION_ID, *BOOK_ANSWER)
    restart()
    fresh(QUESTION_ID)
    answer = compute_answer()
    get_feedback(QUESTION_ID, *answer)
    fresh(QUESTION_ID, seed=1)
    restart()
    for submitted_answer, origin in [(BOOK_ANSWER, "the book's"), (answer, "your earlier")]:
        feedback = get_feedback(QUESTION_ID, *submitted_answer)
        assert feedback.startswith(f"{RIGHT_FEEDBACK} (Checked against {origin} numbers")
    assert "✓" not in get_feedback(QUESTION_ID, 0.801, 1.6)  # a new answer


def test_right_answer_stays_right_after_fresh_on_sibling_question(restart, get_feedback):
    get_feedback("weekend-01", 0.68)
    fresh("weekend-08", seed=1)
    restart()
    assert get_feedback("weekend-01", 0.68).startswith("✓")


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: b"",
        lambda stored: b"\xff\x00",
        lambda stored: json.dumps(stored)[:-5].encode(),
        lambda stored: b"[]",
        lambda stored: stored | {"version": 2},
        lambda stored: stored | {"parameters": None},
        lambda stored: stored | {"parameters": {}},
        lambda stored: stored | {"parameters": stored["parameters"] | {"noise": -1}},
        lambda stored: stored | {"parameters": stored["parameters"] | {"noise": "1"}},
    ],
)
def test_damaged_file_is_ignored_and_replaced(damage, restart, tmp_path):
    fresh(QUESTION_ID)
    (path,) = tmp_path.iterdir()
    original = path.read_bytes()
    content = damage(json.loads(original))
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    restart()
    assert compute_answer() == pytest.approx(BOOK_ANSWER)
    fresh(QUESTION_ID)
    assert path.read_bytes() == original


def test_fresh_cell_restores_numbers_if_directory_is_read_only(restart, monkeypatch, get_feedback):
    def deny_access(*args, **kwargs):
        raise PermissionError

    monkeypatch.setattr(Path, "mkdir", deny_access)  # permission bits do not bind root
    assert "Keep this cell above" in str(fresh(QUESTION_ID))
    answer = compute_answer()
    restart()
    fresh(QUESTION_ID)
    assert get_feedback(QUESTION_ID, *answer).startswith(RIGHT_FEEDBACK)


def test_fresh_warns_that_colab_discards_files(restart, monkeypatch):
    assert "Keep this cell above" not in str(fresh(QUESTION_ID))
    monkeypatch.setitem(sys.modules, "google.colab", None)
    assert "Keep this cell above" in str(fresh(QUESTION_ID))


def test_concurrent_sessions_keep_their_own_numbers(restart, monkeypatch):
    fresh(QUESTION_ID)
    first_store, answer = practice._store, compute_answer()
    restart()
    fresh(QUESTION_ID, seed=1)
    fresh("review-1")
    other_parameters = vars(data("review-1"))
    monkeypatch.setattr(practice, "_store", first_store)
    assert compute_answer() == answer
    fresh(QUESTION_ID, seed=2)
    restart()
    assert vars(data("review-1")) == other_parameters


def test_directories_do_not_share_numbers(restart, tmp_path):
    fresh(QUESTION_ID)
    restart(tmp_path / "other")
    assert compute_answer() == pytest.approx(BOOK_ANSWER)


@pytest.mark.parametrize("seed", [-1, 0.5, "1"])
def test_fresh_rejects_invalid_seed(seed):
    with pytest.raises(InputError, match="seed must be"):
        fresh(QUESTION_ID, seed=seed)


def test_nothing_is_stored_under_pytest():
    assert find_store_directory() is None


def test_right_answer_survives_run_all_and_restart_in_real_kernel(tmp_path):
    fresh(QUESTION_ID)
    import_cell = "from linreg_core.exercises import check, fresh"
    check_cell = f"check({QUESTION_ID!r}, *{compute_answer()})"
    fresh_cell = f"fresh({QUESTION_ID!r})"
    environment = {name: value for name, value in os.environ.items() if name != "PYTEST_VERSION"}
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel(cwd=str(tmp_path), env=environment | {"PYTHONPATH": str(ROOT)})

    def run_cells(*cells):
        client, messages = manager.client(), []
        client.start_channels()
        try:
            client.wait_for_ready(timeout=60)
            for cell in (import_cell, *cells):
                reply = client.execute_interactive(cell, timeout=60, output_hook=messages.append)
                assert reply["content"]["status"] == "ok"
        finally:
            client.stop_channels()
        return "".join(message["content"].get("text", "") for message in messages)

    try:
        assert "✓" not in run_cells(check_cell, fresh_cell)
        manager.restart_kernel(now=True)
        for cells in [check_cell], [check_cell, fresh_cell], [fresh_cell, check_cell]:
            assert run_cells(*cells).count("✓") == 2
    finally:
        manager.shutdown_kernel(now=True)
    assert [path.name for path in tmp_path.iterdir()] == [DIRECTORY_NAME]
