import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from linreg_core.exceptions import QuestionError
from linreg_core.exercises import bank
from linreg_core.exercises.bank import (
    find_question,
    list_topics,
    load_all_questions,
    load_question_file,
    load_topic,
)
from linreg_core.exercises.sampling import draw_variant
from linreg_core.exercises.scoring import classify_answer
from linreg_core.paths import QUESTIONS_DIRECTORY
from tests.support import ROOT

GUIDE = ROOT / "book" / "contributing_questions.md"


@pytest.fixture
def questions_directory(tmp_path, monkeypatch):
    """A path that replaces book/questions. It does not exist yet."""
    monkeypatch.setattr(bank, "QUESTIONS_DIRECTORY", tmp_path / "questions")
    # Bypass the cache: other tests hold the book's cached questions and compare them by identity.
    monkeypatch.setattr(bank, "load_topic", load_topic.__wrapped__)
    return tmp_path / "questions"


def test_guide_example_loads_from_course_directory(tmp_path):
    path = tmp_path / "my questions.py"
    example = re.search(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)[1]
    path.write_text(example, encoding="utf-8")
    question = load_question_file(path)["mean-error"]
    variant, keys = draw_variant([question], np.random.default_rng(0))
    returns = variant.variables["returns"]
    assert classify_answer(keys[question.id]["se"], returns.std() / np.sqrt(250)) == "right"
    assert classify_answer(keys[question.id]["se"], returns.var() / 250) == "variance"


def test_load_question_file_requires_questions_list(tmp_path):
    (tmp_path / "empty.py").touch()
    with pytest.raises(QuestionError, match="must define QUESTIONS"):
        load_question_file(tmp_path / "empty.py")


def test_load_question_file_rejects_duplicate_id(tmp_path):
    path = tmp_path / "questions.py"
    path.write_bytes((QUESTIONS_DIRECTORY / "purging.py").read_bytes() + b"QUESTIONS *= 2")
    with pytest.raises(QuestionError, match="more than one question with the id 'purging-"):
        load_question_file(path)


def run_python(code):
    """Run `code` in a new interpreter, and return the last line that it prints."""
    result = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", code], capture_output=True, encoding="utf-8"
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()[-1]


def test_check_loads_only_the_requested_topic():
    code = """
import sys
from linreg_core.exercises import bank, check

loaded, load_file = [], bank.load_question_file
bank.load_question_file = lambda path: loaded.append(path.name) or load_file(path)
check("purging-count")
print(loaded + [name for name in ("pandas", "matplotlib") if name in sys.modules])
"""
    assert run_python(code) == "['purging.py']"


def test_importing_acceptance_loads_no_topic():
    code = "from linreg_core.exercises import acceptance, bank; print(bank.load_topic.cache_info())"
    assert "currsize=0" in run_python(code)


def test_missing_directory_gives_unknown_question_error(questions_directory):
    assert load_all_questions() == {}
    with pytest.raises(QuestionError, match="no question 'purging-count': .* no question bank"):
        find_question("purging-count")
    with pytest.raises(QuestionError, match="no question topic 'purging'"):
        bank.load_topic("purging")


@pytest.mark.parametrize(
    "name", ["purging (1).py", "purging copy.py", ".#purging.py", "purging.py~", "purging.old.py"]
)
def test_stray_file_is_not_a_topic(name, questions_directory):
    questions_directory.mkdir()
    shutil.copy(QUESTIONS_DIRECTORY / "purging.py", questions_directory)
    (questions_directory / name).write_text("not Python", encoding="utf-8")
    assert list_topics() == ["purging"]
    with pytest.raises(QuestionError, match="Did you mean 'purging-count'"):
        find_question("purging-counts")


def test_copy_of_topic_overrides_no_question(questions_directory):
    questions_directory.mkdir()
    source = (QUESTIONS_DIRECTORY / "purging.py").read_bytes()
    (questions_directory / "purging.py").write_bytes(source)
    (questions_directory / "purging_old.py").write_bytes(source + b"QUESTIONS[0].title = 'Old'")
    assert list(load_all_questions()) == list(bank.load_topic("purging"))
    assert "Old" not in [question.title for question in load_all_questions().values()]
