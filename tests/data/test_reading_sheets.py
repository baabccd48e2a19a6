"""Workbooks and MATLAB files."""

import datetime
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.sparse import csc_matrix

from lessons_core import data
from lessons_core.data.reading import Ambiguous, read_table

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

X = np.arange(12.0).reshape(4, 3) / 7


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "BOOK.XLSX")
        return tmp_path / "BOOK.XLSX"

    return save


def test_a_sheet_with_a_title_and_a_margin(tmp_path):
    with pd.ExcelWriter(tmp_path / "p.xlsx") as writer:
        data.penguins().to_excel(writer, startrow=3, startcol=2, index=False)
        writer.sheets["Sheet1"]["A1"] = "Penguins"
    pd.testing.assert_frame_equal(read_table(tmp_path / "p.xlsx"), data.penguins())


def test_cells_keep_their_meaning(workbook):
    day = datetime.datetime(2024, 2, 1)
    rows = [
        ["id", "day", "x", "typed", "ok"],
        [None, None, "mm", "kg"],
        ["007", day, 1.234, "1,5", True],
        [],
        ["NA", day, "n/a", 2.125, False],
        [12, day, 3, " 4 ", True],
        ["Total", None, 4.234, 7.625],
    ]
    table = read_table(workbook(data=rows, hidden=[["a"], [1]]))
    assert table.fillna(-1).to_dict("list") == {
        "id": ["007", "NA", "12"],
        "day": ["2024-02-01"] * 3,
        "x": [1.234, -1, 3],
        "typed": [1.5, 2.125, 4],
        "ok": ["True", "False", "True"],
    }


def test_a_blank_in_a_series_is_a_missing_value(workbook):
    table = read_table(workbook(data=[["x"], [1], [], [3]]))
    np.testing.assert_array_equal(table["x"], [1, np.nan, 3])


def test_a_well_is_not_a_power_of_ten(workbook):
    table = read_table(workbook(data=[["well", "x"], ["1E1", 1.5], ["2e3", 2.5]]))
    assert table["well"].tolist() == ["1E1", "2e3"]


def test_a_long_number_keeps_its_digits_as_text(workbook):
    path = workbook(data=[["id", "x"], [10**15 + 40, 1.5], [7, 2.5]])
    assert read_table(path, kinds={"id": "text"})["id"].tolist() == ["1000000000000040", "7"]


def test_several_sheets(workbook):
    path = workbook(one=[["x"], [1]], two=[["y"], [2]])
    with pytest.raises(Ambiguous, match=r"sheet='one'.*sheet='two'"):
        read_table(path)
    assert read_table(path, sheet="two").to_dict("list") == {"y": [2]}
    with pytest.raises(ValueError, match=r"no sheet 'three'.*one.*two"):
        read_table(path, sheet="three")


def test_workbooks_that_are_refused(workbook, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="empty"):
        read_table(workbook())
    path = workbook(data=[["x"], [1]])
    (tmp_path / "cut.xlsx").write_bytes(path.read_bytes()[:900])
    with pytest.raises(ValueError, match="cut short"):
        read_table(tmp_path / "cut.xlsx")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "x\n1\n")
    with pytest.raises(ValueError, match="Unzip"):
        read_table(tmp_path / "a.zip")

    book = openpyxl.load_workbook(path)
    book["data"]["ZZ100000"] = 1
    book.save(path)
    with pytest.raises(ValueError, match="100,000 rows and 702 columns"):
        read_table(path)
    monkeypatch.setattr("lessons_core.data.reading.sheets.MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(ValueError, match="unpacks"):
        read_table(path)


@pytest.mark.parametrize(
    ("variables", "options", "expected"),
    [
        ({"X": X, "k": 3, "about": "text"}, {}, X),
        ({"X": X}, {"do_compression": True}, X),
        ({"X": X}, {"format": "4"}, X),
        ({"X": csc_matrix(X)}, {}, X),
        ({"x": np.array([1, 2, 250], np.uint8)}, {}, [[1], [2], [250]]),
    ],
)
@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_matrices(tmp_path, variables, options, expected):
    savemat(tmp_path / "a.mat", variables, **options)
    np.testing.assert_array_equal(read_table(tmp_path / "a.mat"), expected)


def test_several_matrices(tmp_path):
    savemat(tmp_path / "a.mat", {"X": X, "Y": 2 * X})
    with pytest.raises(Ambiguous, match=r"matrix='X' for X \(4 × 3\)"):
        read_table(tmp_path / "a.mat")
    np.testing.assert_array_equal(read_table(tmp_path / "a.mat", matrix="Y"), 2 * X)


def test_matlab_files_that_are_refused(tmp_path):
    path = tmp_path / "a.mat"
    for variables, cause in [({"s": {"X": X}}, "struct"), ({"X": 1j * X}, "complex")]:
        savemat(path, variables)
        with pytest.raises(ValueError, match=cause):
            read_table(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(ValueError, match="cut short"):
        read_table(path)
    path.write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    with pytest.raises(ValueError, match=r"v7\.3.*'-v7'"):
        read_table(path)
