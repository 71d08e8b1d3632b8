import datetime
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from linreg_core.exceptions import TableError
from linreg_core.fileio import text_table
from linreg_core.fileio.text_table import parse_text_table, read_text_table

ROWS = [["Name", "ID", "Fee €"], ["Müller, Zoë", "0070011", "1,5"], ["  O’Neil", "0070012", ""]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_cells_and_dialect_are_detected(encoding, delimiter, newline):
    quoted = [[f'"{cell}"' if delimiter in cell else cell for cell in row] for row in ROWS]
    data = "".join(delimiter.join(row) + newline for row in quoted).encode(encoding)
    table = parse_text_table(data, "class.csv")
    assert table.rows == ROWS
    assert (table.delimiter, table.newline) == (delimiter, newline)
    assert table.text.encode(table.encoding) == data


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_encoding_is_detected_from_a_late_non_ascii_character(encoding):
    data = ("name,id\n" + "Ada,1\n" * 100_000 + "Zoë,2\n").encode(encoding)
    assert parse_text_table(data, "a.csv").rows[-1] == ["Zoë", "2"]


def test_sep_line_is_preserved_but_not_a_row():
    data = b"sep=;\r\na,b;c\r\n1,5;2\r\n"
    table = parse_text_table(data, "a.csv")
    assert table.rows == [["a,b", "c"], ["1,5", "2"]]
    assert (table.sep_line + table.text).encode(table.encoding) == data


def test_workbook_gives_first_numeric_sheet_as_text(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this file"])
    sheet = workbook.create_sheet("Data")
    sheet.append(["day", "id", "code", "x"])
    for _ in range(2):
        sheet.append([datetime.date(2024, 2, 1), 4101, "007", 1.5])
    workbook.save(tmp_path / "a.xlsx")
    table = read_text_table(tmp_path / "a.xlsx")
    assert table.rows[1] == ["2024-02-01", "4101", "007", "1.5"]
    assert (table.sheet, table.other_sheets) == ("Data", ("Sheet",))
    assert read_text_table(tmp_path / "a.xlsx", sheet="Sheet").rows == [["About this file"]]
    with pytest.raises(TableError, match="It has: Sheet, Data"):
        read_text_table(tmp_path / "a.xlsx", sheet="Prices")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither a workbook nor text"),
        (b"PK\x03\x04 truncated", "cannot be opened as a workbook"),
        (b'sep="\na"b\n', "line 1: sep=.* is invalid"),
        (b"sep=\r\na,b\r\n", "line 1: sep=.* is invalid"),
        (b"<!DOCTYPE html><p>Please log in", "web page"),
        (b'a,b\n1,2\n"3,4\n5,6\n', "line 3: a quotation mark"),
    ],
)
def test_invalid_file_is_rejected(data, message):
    with pytest.raises(TableError, match=message):
        _ = parse_text_table(data, "a.csv").rows


def test_size_limit_applies_to_uncompressed_workbook(tmp_path, monkeypatch):
    monkeypatch.setattr(text_table, "MAX_TABLE_BYTES", 1000)
    (tmp_path / "a.csv").write_bytes(b"1,2\n" * 251)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", "0" * 1001)
    for name in ("a.csv", "a.xlsx"):
        with pytest.raises(TableError, match="more than the limit"):
            read_text_table(tmp_path / name)


def test_import_loads_neither_pandas_nor_matplotlib():
    code = "import sys, linreg_core.fileio.text_table\n"
    code += "print({'pandas', 'matplotlib'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
