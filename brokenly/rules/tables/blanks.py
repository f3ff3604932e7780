"""What people and spreadsheets write in a cell that has no value."""

BLANKS = ("", "-", "–", "—", "n/a", "#n/a", "na", "null")
