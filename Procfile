release: brokenly migrate
web: brokenly serve --host 0.0.0.0
worker: brokenly worker
