from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook, new_output

from linreg_core.exceptions import QuestionError
from linreg_core.exercises.bank import load_all_questions, load_topic
from linreg_core.exercises.notebook_cells import QUESTION_MARKER, write_questions
from linreg_core.exercises.worked import WorkedValues
from tests.exercises.factories import create_lesson
from tests.support import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_stored_notebook_matches_question_bank(path):
    stored = nbformat.read(path, as_version=4)
    rewritten = deepcopy(stored)
    write_questions(rewritten)
    assert [c.source for c in stored.cells] == [c.source for c in rewritten.cells], "linreg refresh"


def test_each_question_appears_in_exactly_one_lesson():
    cells = [cell for path in NOTEBOOKS for cell in nbformat.read(path, as_version=4).cells]
    marker_ids = [marker[1] for cell in cells if (marker := QUESTION_MARKER.match(cell.source))]
    assert sorted(marker_ids) == sorted(load_all_questions())


def test_write_questions_is_idempotent_and_keeps_outputs():
    notebook = create_lesson(*load_topic("collinearity"))
    nbformat.validate(notebook)
    notebook.cells[2].outputs = [new_output("stream", text="kept")]
    rewritten = deepcopy(notebook)
    write_questions(rewritten)
    assert rewritten == notebook


def test_generated_cells_run_unedited_and_are_hidden_from_site(capsys):
    generated_cells = [
        cell
        for cell in create_lesson(*load_topic("collinearity")).cells[1:]
        if cell.cell_type == "code"
    ]
    scope = {}
    for cell in generated_cells:
        assert cell.metadata.tags == ["remove-cell"]
        exec(cell.source, scope)
    output = capsys.readouterr().out
    assert output.count("Not answered yet") == 3
    values = WorkedValues(*load_topic("collinearity"))
    assert "1,692" in repr(values)
    assert "1,692" not in values._repr_markdown_()
    assert generated_cells[-1].metadata.jupyter == {"source_hidden": True, "outputs_hidden": True}


def test_removing_marker_removes_generated_cells():
    notebook = create_lesson("review-1")
    del notebook.cells[1]
    write_questions(notebook)
    assert [cell.source for cell in notebook.cells] == ["1", "The end."]


@pytest.mark.parametrize(
    ("ids", "expected"), [(["review-1"] * 2, "two markers"), (["review-99"], "no question")]
)
def test_write_questions_rejects_invalid_marker(ids, expected):
    with pytest.raises(QuestionError, match=expected):
        create_lesson(*ids)


def test_write_questions_rejects_text_beside_new_marker():
    notebook = new_notebook(cells=[new_markdown_cell("<!-- question: review-1 -->\nLesson text.")])
    with pytest.raises(QuestionError, match="cell of its own"):
        write_questions(notebook)
