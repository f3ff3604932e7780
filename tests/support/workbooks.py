import io

from openpyxl import Workbook


def workbook(**sheets):
    """An xlsx file with these rows in each sheet."""
    book, buffer = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()
