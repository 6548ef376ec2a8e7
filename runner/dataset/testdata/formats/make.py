"""Writes this folder's files as users' programs do. Needs pandas, pyarrow, openpyxl, XlsxWriter and SciPy."""

import datetime
import decimal
import os
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.sparse as sp

os.chdir(os.path.dirname(os.path.abspath(__file__)))

# One table in every format. 1.234 must stay what it is beside "2,5", a number that was typed as text.
table = pd.DataFrame(
    {
        "size": [1.234, -2.125, 3.001, np.nan, 5.125, 7.25, 0.0, 1.234],
        "count": pd.array([3, None, 0, 4_000_000_000, 1, 2, 2, 7], dtype="UInt32"),
        "typed": ["2,5", "1", "0,5", "1", "3", "4", "0", "2"],
        "region": pd.Categorical(["north", "it's south", None, "north", "east", "east", "north", "east"]),
        "member": [True, False, False, True, True, False, True, False],
        "day": pd.date_range("2024-01-01", periods=8),
        "y": ["yes", "no", "no", "yes", None, "no", "yes", "no"],
    }
)
table.to_csv("table.csv", index=False)
table.to_parquet("table.parquet")
indexed = table.set_axis([9, 4, 7, 1, 0, 3, 8, 2])
indexed.to_parquet("indexed.parquet", compression="zstd", row_group_size=3, data_page_version="2.0")
table.to_parquet("spark.parquet", compression="gzip", use_dictionary=False, use_deprecated_int96_timestamps=True)
indexed.to_excel("table.xlsx", engine="xlsxwriter")

with pd.ExcelWriter("sheets.xlsx", engine="openpyxl") as writer:
    pd.DataFrame({"a": [1, 2], "y": [3, 4]}).to_excel(writer, sheet_name="Summary", index=False)
    pd.DataFrame(np.ones((40, 3))).to_excel(writer, sheet_name="Lookup")
    writer.sheets["Lookup"].sheet_state = "hidden"
    table.to_excel(writer, sheet_name="Data", index=False, startrow=3, startcol=9)
    sheet = writer.sheets["Data"]
    sheet["J1"] = "Trial 7"
    for row in range(5, 13):
        sheet[f"J{row}"].number_format = "0%"
        sheet[f"K{row}"].number_format = '#,##0 "days";[Red]-#,##0'

with zipfile.ZipFile("mac.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    archive.mkdir("trial")
    archive.write("table.csv", "trial/table.csv")
    for name in ["__MACOSX/trial/._table.csv", "trial/.DS_Store", "trial/about.txt", "trial/table.names"]:
        archive.writestr(name, "\0")

pq.write_table(
    pa.table(
        {
            "price": pa.array([decimal.Decimal("-0.07"), decimal.Decimal("1234.10")], pa.decimal128(20, 2)),
            "small": pa.array([-3, 5], pa.int8()),
            "single": pa.array([0.5, -0.0], pa.float32()),
            "nothing": pa.nulls(2),
            "tags": [[1, 2, 3], []],
            "image": [{"bytes": b"\x89PNG", "path": "a"}, None],
            "date": [datetime.date(2024, 1, 1)] * 2,
            "y": pa.array([2**63, 1], pa.uint64()),
        }
    ),
    "types.parquet",
)
codes = {"code": pd.Categorical([10, 2, 10]), "wait": pd.to_timedelta([1, 2, 3], "s"), "y": pd.Categorical([10, 2, 2])}
pd.DataFrame(codes).to_parquet("codes.parquet")

with pd.ExcelWriter("formulas.xlsx", engine="xlsxwriter") as writer:
    sheet = writer.book.add_worksheet()
    sheet.write_row(0, 0, ["a", "twice", "lap", "y"])
    for row, a in enumerate([1.5, 4, 7], 1):
        sheet.write_row(row, 0, [a, None, None, row])
        sheet.write_formula(row, 1, f"=2*A{row + 1}", None, "#N/A" if a == 7 else 2 * a)
        sheet.write_number(row, 2, a / 1440, writer.book.add_format({"num_format": 45}))  # mm:ss
book = openpyxl.Workbook()
for row in [["a", "y"], [1, 2], [2, "=2*A3"]]:
    book.active.append(row)
book.save("uncomputed.xlsx")

# The rows of ../clean.libsvm.
X = np.array([[0.5, 0, -1.25], [0, 2, 0.5], [-1, 0.25, 0], [0.75, 0, 0], [0, 0, 1.5]])
y = np.array([1, 0, 1, 0, 1])
rows, columns = np.nonzero(X)
halves = sp.coo_array((np.tile(X[rows, columns] / 2, 2), (np.tile(rows, 2), np.tile(columns, 2))))
for name, matrix in {
    "csr": sp.csr_matrix(X),
    "csc": sp.csc_array(X, dtype="f4"),
    "coo": halves,
    "dia": sp.dia_array(X),
}.items():
    sp.save_npz("unlabelled.npz", matrix)
    np.savez_compressed(name, y=y, **np.load("unlabelled.npz"))

images = np.arange(232, 256, dtype=np.uint8).reshape(4, 2, 3)
labels = np.array([[0], [1], [1], [0]], dtype=np.uint8)
np.savez_compressed(
    "keras", x_train=images[:3], y_train=labels[:3], x_test=np.asfortranarray(images[2:]), y_test=labels[2:]
)
