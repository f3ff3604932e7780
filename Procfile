release: python -m brokenly migrate
web: python -m brokenly serve --host 0.0.0.0
worker: python -m brokenly worker
