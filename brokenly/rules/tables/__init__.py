"""Tables as people save them: CSV in any dialect, alone or zipped, and Excel workbooks."""
