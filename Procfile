web: brokenly serve --host 0.0.0.0
