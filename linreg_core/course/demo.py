"""Simulated students: solved notebooks, and a demonstration class to grade."""

import contextlib
import io
import json
import linecache
import random
from collections.abc import Mapping
from typing import Any

from linreg_core.course.answer_cells import ID_CELL, format_answer_cell
from linreg_core.course.assignment import Assignment
from linreg_core.course.records import compute_digest
from linreg_core.course.schema import Item
from linreg_core.course.spreadsheets import write_csv
from linreg_core.exercises.questions import Code, Question
from linreg_core.fileio.archive import create_zip
from linreg_core.fileio.atomic import write_atomically

Notebook = dict[str, Any]

GRADEBOOK_FILE, SUBMISSIONS_FILE = "demo-gradebook.csv", "demo-submissions.zip"
# Each student's behaviour, which is also their surname. "Slips" make some known mistakes.
_BEHAVIORS = ["Right", "Late", "Twice", "Unrun", "Corrupt", "Borrowed", "Absent", *["Slips"] * 17]


def list_candidate_answers(
    item: Item, question: Question, key: Mapping[str, Any]
) -> dict[str, dict[str, Any]]:
    """List the correct answer and the known mistakes for each part of a question.

    Parameters
    ----------
    item : Item
        The question in the assignment.
    question : Question
        Its definition in the bank.
    key : mapping
        Its answer key for one variant.

    Returns
    -------
    dict
        By part, what a student would type: first under "right", then under each mistake's name.
    """
    if isinstance(question, Code):
        bugs = {bug.name: question.get_source(bug) for bug in question.bugs}
        return {question.name: {"right": question.get_source(), **bugs}}
    if item.kind == "text":
        return {"answer": {"right": f"A made-up answer, which {item.rubric[0].rstrip(';.')}."}}
    return {part: {"right": target["value"], **target["mistakes"]} for part, target in key.items()}


def fill_notebook(
    assignment: Assignment, student_id: str, answers: Mapping[str, Mapping[str, object]]
) -> Notebook:
    """Type an ID and answers into a copy of the assignment's notebook.

    Parameters
    ----------
    assignment : Assignment
        The released assignment.
    student_id : str
        The value of ``STUDENT_ID``.
    answers : mapping
        The code or text to type, by question id and part.

    Returns
    -------
    dict
        The notebook's JSON, without outputs.
    """
    replacements = {ID_CELL: f"STUDENT_ID = {json.dumps(student_id)}"} | {
        format_answer_cell(assignment, item): format_answer_cell(assignment, item, answers[item.id])
        for item in assignment.items
        if item.id in answers
    }
    notebook = json.loads(assignment.notebook_path.read_bytes())
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        cell["source"] = replacements.get(source, source)
    return notebook


def run_in_process(notebook: Notebook) -> Notebook:
    """Run a trusted `notebook` without starting a kernel, store its outputs, and return it."""
    namespace: dict[str, Any] = {}
    code_cells = (cell for cell in notebook["cells"] if cell["cell_type"] == "code")
    for count, cell in enumerate(code_cells, 1):
        name = f"<cell {count}>"  # `inspect` finds a function's source in linecache
        linecache.cache[name] = (0, None, cell["source"].splitlines(keepends=True), name)
        with contextlib.redirect_stdout(io.StringIO()) as stdout:
            exec(compile(cell["source"], name, "exec"), namespace)
        output = {"output_type": "stream", "name": "stdout", "text": stdout.getvalue()}
        cell.update(execution_count=count, outputs=[output] if output["text"] else [])
    return notebook


def create_solved_notebook(
    assignment: Assignment,
    questions: Mapping[str, Question],
    student_id: str,
    mistake_rate: float = 0,
) -> Notebook:
    """Answer every question of an assignment, with known mistakes at random.

    Parameters
    ----------
    assignment : Assignment
        The released assignment.
    questions : mapping of str to Question
        The definitions of its questions, by id.
    student_id : str
        Selects the variant and, with `mistake_rate`, seeds the mistakes.
    mistake_rate : float, default 0
        The probability of a mistake in each part that has known mistakes.

    Returns
    -------
    dict
        The notebook's JSON, without outputs.
    """
    rng = random.Random(compute_digest(student_id, mistake_rate))
    answers: dict[str, dict[str, object]] = {item.id: {} for item in assignment.items}
    for item in assignment.items:
        key = assignment.get_key(item, student_id)
        for part, candidates in list_candidate_answers(item, questions[item.id], key).items():
            correct, *mistakes = candidates.values()
            is_mistaken = mistakes and rng.random() < mistake_rate
            answers[item.id][part] = (
                mistakes[int(rng.random() ** 2 * len(mistakes))] if is_mistaken else correct
            )
    return fill_notebook(assignment, student_id, answers)


def write_demo(assignment: Assignment, questions: Mapping[str, Question]) -> None:
    """Write a gradebook and a zip of submissions, in Canvas's formats, beside the assignment.

    Parameters
    ----------
    assignment : Assignment
        The released assignment.
    questions : mapping of str to Question
        The definitions of its questions, by id.
    """
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{assignment.name} (1)"],
        ["    Points Possible", "", "", "", "", f"{assignment.points:.2f}"],
    ]
    files = {}

    def create_submission(login: str, mistake_rate: float, execute: bool = True) -> str:
        notebook = create_solved_notebook(assignment, questions, login, mistake_rate)
        return json.dumps(run_in_process(notebook) if execute else notebook)

    for number, behavior in enumerate(_BEHAVIORS, 1):
        login, user_id = f"demo{number}", str(100 + number)
        rows.append([f"{behavior}, Demo {number}", user_id, f"00700{number:02}", login, "A", ""])
        prefix = f"{behavior.lower()}demo{number}_{'LATE_' * (behavior == 'Late')}{user_id}"
        content = create_submission(
            "demo1" if behavior == "Borrowed" else login,
            mistake_rate=0.3 if behavior in ("Slips", "Twice") else 0,
            execute=behavior != "Unrun",
        )
        if behavior != "Absent":
            length = len(content) // 2 if behavior == "Corrupt" else None
            files[f"{prefix}_{8000 + number}_{assignment.name}.ipynb"] = content[:length]
        if behavior == "Twice":
            files[f"{prefix}_{9000 + number}_{assignment.name}-1.ipynb"] = create_submission(
                login, 0
            )
    write_csv(assignment.directory / GRADEBOOK_FILE, rows)
    write_atomically(assignment.directory / SUBMISSIONS_FILE, create_zip(files))
