"""Assignment definitions: NAME.toml, which lists the questions and their points."""

import re
import tomllib
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linreg_core.exceptions import CourseError, LinregError
from linreg_core.exercises import bank
from linreg_core.exercises.questions import Code, Question, Text

BUILTIN_DIRECTORY = Path(__file__).with_name("ready")
CUSTOM_QUESTIONS_FILE = "questions.py"
_DEFAULT_MANUAL_FRACTION = 0.25  # of the points of a code question that has a rubric


@dataclass(frozen=True)
class QuestionAllocation:
    """A question, its points, and how many of them a marker awards."""

    question: Question
    points: float
    manual_points: float


@dataclass(frozen=True)
class AssignmentDefinition:
    """The validated content of NAME.toml."""

    title: str
    introduction: str
    allocations: list[QuestionAllocation]


def list_builtin_assignments() -> list[str]:
    """Return the sorted names of the assignments that come with the package."""
    return sorted(path.stem for path in BUILTIN_DIRECTORY.glob("*.toml"))


def find_definition(name: str, course_directory: Path) -> Path:
    """Return the path of `name`.toml in `course_directory`, or else of the built-in one."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name):
        raise CourseError(
            f"An assignment's name may contain only letters, digits, - and _; got {name!r}."
        )
    for path in (course_directory / f"{name}.toml", BUILTIN_DIRECTORY / f"{name}.toml"):
        if path.exists():
            return path
    raise CourseError(
        f"There is no assignment {name!r}. The ready ones are "
        f"{', '.join(list_builtin_assignments())}; for one of your own, write "
        f"{course_directory / name}.toml."
    )


def read_definition(name: str, course_directory: Path) -> AssignmentDefinition:
    """Read and validate an assignment's definition.

    Parameters
    ----------
    name : str
        The assignment's name.
    course_directory : Path
        Its definitions and questions take precedence over the built-in ones.

    Returns
    -------
    AssignmentDefinition

    Raises
    ------
    CourseError
        If the definition is missing or invalid, or the course's questions.py fails.
    """
    path = find_definition(name, course_directory)
    custom = {} if path.parent == BUILTIN_DIRECTORY else load_custom_questions(course_directory)
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if unknown := table.keys() - {"title", "introduction", "questions"}:
            raise CourseError(
                f"Unknown key {min(unknown)!r}. The keys are title, introduction and [questions]."
            )
        if not isinstance(table.get("questions"), dict) or not table["questions"]:
            raise CourseError("It needs a line [questions], then a line ID = POINTS for each.")
        allocations = [
            _parse_allocation(custom.get(question_id) or bank.find_question(question_id), value)
            for question_id, value in table["questions"].items()
        ]
    except (LinregError, tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise CourseError(f"{path}: {error}") from None
    return AssignmentDefinition(
        str(table.get("title", name)), str(table.get("introduction", "")), allocations
    )


def load_custom_questions(course_directory: Path) -> dict[str, Question]:
    """Run questions.py in `course_directory`, if there is one, and return its questions by id."""
    path = course_directory / CUSTOM_QUESTIONS_FILE
    try:
        return bank.load_question_file(path) if path.exists() else {}
    except Exception as error:
        raise wrap_custom_error(error, path) from None


def wrap_custom_error(error: Exception, path: Path) -> CourseError:
    """Convert an `error` from the instructor's file at `path` to a message with a line number."""
    line_numbers = find_traceback_lines(error, path)
    location = f"{path}, line {line_numbers[-1]}" if line_numbers else path
    return CourseError(f"{location}: {type(error).__name__}: {error}")


def find_traceback_lines(error: Exception, path: Path) -> list[int | None]:
    """Return the line numbers of the file at `path` in the traceback of `error`."""
    frames = traceback.extract_tb(error.__traceback__)
    return [frame.lineno for frame in frames if Path(frame.filename).resolve() == path.resolve()]


def _parse_allocation(question: Question, value: Any) -> QuestionAllocation:
    fields = value if isinstance(value, dict) else {"points": value}
    is_numeric = all(type(v) in (int, float) and 0 <= v < 1e6 for v in fields.values())
    if not is_numeric or not fields.get("points") or fields.keys() - {"points", "by_hand"}:
        raise CourseError(
            f"The points of {question.id} must be a number above 0, or a table such as "
            f"{{points = 4, by_hand = 1}}; got {value!r}."
        )
    if question.id in ("student", "name", "status", "total", "late", "note"):
        raise CourseError(
            f"{question.id!r} is a column of grades.csv. Give the question another id."
        )
    points = float(fields["points"])
    if isinstance(question, Code):
        manual = fields.get("by_hand", points * _DEFAULT_MANUAL_FRACTION if question.rubric else 0)
        if manual > points:
            raise CourseError(f"{question.id}: by_hand={manual:g} exceeds points={points:g}.")
        return QuestionAllocation(question, points, round(manual, 2))
    if "by_hand" in fields:
        raise CourseError(f"{question.id}: by_hand applies only to code questions.")
    return QuestionAllocation(question, points, points if isinstance(question, Text) else 0)
