"""Feedback and class pages, and students' text in them and in spreadsheets."""

import csv
import re
import socket

import pytest

from tests.course.course_driver import ANN, BEN, CANVAS, CORRECT, CY

VARIANCE = CORRECT | {"spread": {"sd": "x.var()"}}


def test_feedback_names_mistake_and_excludes_other_students(course):
    course.grade_class(
        {
            ANN: course.run_notebook("ann", VARIANCE),
            BEN: course.run_notebook("ben"),
            CY: course.run_notebook("ann"),
        }
    )
    page = course.read_feedback("11")
    right = course.assignment.get_key(course.assignment.items[0], "ann")["sd"]["value"]
    assert all(s in page for s in ("That is the variance.", f"{right:.4g}", "<msqrt>", "Zoë"))
    assert "Ben" not in page
    borrowed = course.read_feedback("13")
    assert "not one of yours" in borrowed
    assert not any(s in borrowed for s in (f"{right:.4g}", "Zoë"))


def test_class_page_ranks_mistakes(course):
    both = VARIANCE | {"pick": {"answer": "a"}}
    course.grade_class(
        {ANN: course.run_notebook("ann", VARIANCE), BEN: course.run_notebook("ben", both)}
    )
    page = (course.directory / "class.html").read_text(encoding="utf-8")
    mistakes = re.findall(r'<tr><td class="number">(\d+).*?<br>\s*(.*?)</td>', page, re.DOTALL)
    assert mistakes == [("2", "That is the variance."), ("1", "One print moves it.")]
    assert all((course.directory / link).exists() for link in re.findall(r'href="(.*?)"', page))


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "a;=", "a\n=", "a\t="])
def test_student_text_is_escaped_in_pages_and_sheets(course, start):
    text = f"{start}SUM(1)<script>alert(1)</script>{{{{ 7*7 }}}}"
    course.roster_path.write_text(CANVAS.replace("Bo, Ben", text), encoding="utf-8")
    course.grade_class(
        {
            ANN: course.run_notebook("ann", {"why": {"answer": text + "\x1b[2J"}}),
            BEN: course.run_notebook(text),
            "ocycy_13_503_<script>.html": "",
            "=<script>.ipynb": "",
        }
    )
    for page in course.directory.rglob("*.html"):
        assert "<script" not in page.read_text(encoding="utf-8")
    assert "&lt;script&gt;alert(1)&lt;/script&gt;{{ 7*7 }}" in course.read_feedback("11")
    for name in ("grades.csv", "marks.csv"):
        for delimiter in ",;\t":  # whichever the spreadsheet expects
            with (course.directory / name).open(encoding="utf-8-sig", newline="") as file:
                cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
            assert any("SUM(1)" in cell for cell in cells)
            assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_grade_deletes_only_outdated_pages_that_it_generated(course):
    course.grade_class({ANN: course.run_notebook("ann")})
    directory = course.directory / "feedback"
    (directory / "notes-2027.html").write_bytes(b"<p>R\xe9sum\xe9</p>")
    (directory / "example-11-copy.html").write_text(course.read_feedback("11"), encoding="utf-8")
    (directory / "archive-2026.html").mkdir()
    # One student is renamed, and one, whose name needs HTML escaping, leaves.
    course.roster_path.write_text('id,name\n11,Zoë Married\n12,"Bo, Ben"', encoding="utf-8")
    course.grade_class()
    assert sorted(path.stem.rpartition("-")[0] for path in directory.iterdir()) == [
        *["archive", "bo-ben-12", "example-11", "notes", "zoe-married-11"]
    ]


def test_commands_and_pages_use_no_network(course, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("a socket was opened"))
    course.assignment.notebook_path.unlink()
    next(course.directory.glob("*.whl")).unlink()
    assert course.run_command("assign") == 0
    course.grade_class({ANN: course.run_notebook("ann")})
    assert course.run_command("export", "--gradebook", course.roster_path) == 0
    assert course.run_command("export", "--gradescope") == 0
    for page in course.directory.rglob("*.html"):
        assert not re.search(r'(src|href)="\w*:?//|url\(|@import', page.read_text(encoding="utf-8"))
