"""Workbooks for tests to read."""

import io
import shutil
from tempfile import TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

SHEET = "xl/worksheets/sheet1.xml"


def workbook(**sheets):
    """The bytes of a workbook. A cell is a value, or a value and its format."""
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for line, row in enumerate(rows, start=1):
            for column, cell in enumerate(row, start=1):
                value, code = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(line, column, value)
                written.number_format = code or written.number_format
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def edited(content, part, old, new):
    with ZipFile(io.BytesIO(content)) as source, ZipFile(saved := io.BytesIO(), "w") as target:
        assert old in source.read(part)
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new) if name == part else source.read(name))
    return saved.getvalue()


def write_as_excel(path, rows):
    """Excel keeps the texts in a part of their own, where openpyxl puts each in its cell."""
    listed = f'<Override PartName="/xl/texts.xml" ContentType="{SHARED_STRINGS}"/></Types>'.encode()
    frame = ZipFile(io.BytesIO(edited(workbook(Patients=[]), "[Content_Types].xml", b"</Types>", listed)))
    with ZipFile(path, "w", ZIP_DEFLATED) as target, TemporaryFile() as texts:
        for name in set(frame.namelist()) - {SHEET}:
            target.writestr(name, frame.read(name))
        with target.open(SHEET, "w") as sheet:
            sheet.write(f'<worksheet xmlns="{SHEET_MAIN_NS}"><sheetData>'.encode())
            count = 0
            for row in rows:
                cells = ""
                for value in row:
                    if isinstance(value, str):
                        texts.write(f"<si><t>{value}</t></si>".encode())
                        cells, count = f'{cells}<c t="s"><v>{count}</v></c>', count + 1
                    else:
                        cells += f"<c><v>{value}</v></c>"
                sheet.write(f"<row>{cells}</row>".encode())
            sheet.write(b"</sheetData></worksheet>")
        with target.open("xl/texts.xml", "w") as part:
            part.write(f'<sst xmlns="{SHEET_MAIN_NS}">'.encode())
            texts.seek(0)
            shutil.copyfileobj(texts, part)
            part.write(b"</sst>")
