"""The sheets of an .xlsx, .xls or .ods file, as text."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree import ElementTree

from ssud_core.base.settings import MAX_UNPACKED_MB
from ssud_core.errors import InputError, excerpt
from ssud_core.io.source import Source

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_MAX_CELLS = 20_000_000

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of the top left cell, and of the bottom right one."""


def is_workbook(source: Source) -> bool:
    with source.open() as file:
        return file.read(4) in (_ZIP, _OLD_EXCEL)


class Workbook:
    def __init__(self, source: Source) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self._name = source.name
        limit = MAX_UNPACKED_MB * 1_000_000
        with source.open() as file:
            self._content = file.read(limit + 1)
        with self._reading():
            parts = zipfile.ZipFile(io.BytesIO(self._content)).infolist() if self._content.startswith(_ZIP) else []
            if max(len(self._content), sum(part.file_size for part in parts)) > limit:
                raise InputError(f"{source.name} unpacks to more than the limit of {MAX_UNPACKED_MB} MB.")
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(self._content))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self._all = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def find(self, name: str) -> str:
        """Spreadsheets themselves ignore case in a sheet's name."""
        for sheet in sorted(self._all, key=lambda sheet: sheet != name):
            if sheet.strip().casefold() == name.strip().casefold():
                return sheet
        names = ", ".join(map(excerpt, self.visible))
        raise InputError(f"{self._name} has no sheet named {excerpt(name)}. Choose from: {names}.")

    def is_empty(self, name: str) -> bool:
        with self._reading():
            return self._book.get_sheet_by_name(name).end is None

    def rows(self, name: str) -> list[list[str]]:
        """From the sheet's first row. A cell that is merged over several rows stands in each of them."""
        with self._reading():
            sheet = self._book.get_sheet_by_name(name)
            height, width = (last + 1 for last in sheet.end or (0, 0))
            if height * width > _MAX_CELLS:
                raise self._too_wide()
            rows = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
            merges = sheet.merged_cell_ranges
            # Only downwards: across, one region's words would be read twice.
            for (top, column), (bottom, _) in _ods_merges(self._content)[name] if merges is None else merges:
                for row in rows[top + 1 : bottom + 1] if column < width else ():
                    row[column] = rows[top][column]
        return rows

    def _too_wide(self) -> InputError:
        return InputError(
            f"A sheet of {self._name} spans more than {_MAX_CELLS:,} cells. Delete stray cells far from the table."
        )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        from python_calamine import PasswordError

        try:
            yield
        except (InputError, KeyboardInterrupt, SystemExit):
            raise
        except PasswordError as error:
            raise InputError(f"{self._name} has a password. Save a copy without one.") from error
        except BaseException as error:  # a panic in calamine is not an Exception
            if "Cell limit" in str(error):
                raise self._too_wide() from error
            raise InputError(
                f"{self._name} is not a readable workbook (.xlsx, .xls or .ods). It may be damaged, have a password, "
                "or be a document or an archive."
            ) from error


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"  # the digits that a spreadsheet keeps
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def _ods_merges(content: bytes) -> dict[str, list[Merge]]:
    """By sheet. calamine reports merged cells for Excel's formats only."""
    merges: dict[str, list[Merge]] = defaultdict(list)
    archive = zipfile.ZipFile(io.BytesIO(content))
    if "content.xml" not in archive.namelist():
        return merges
    sheet, row = "", 0
    for event, element in ElementTree.iterparse(archive.open("content.xml"), ("start", "end")):
        if (event, element.tag) == ("start", f"{_ODS}table"):
            sheet, row = element.get(f"{_ODS}name", ""), 0
        elif (event, element.tag) == ("end", f"{_ODS}table-row"):
            column = 0
            for cell in element:
                if (spanned := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                    merges[sheet].append(((row, column), (row + spanned - 1, column)))
                column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
            row += int(element.get(f"{_ODS}number-rows-repeated", 1))
            element.clear()
    return merges
