"""The REST API. `endpoint.py` says how a call is declared; `calls/` holds the declarations."""
