"""Brokenly, a self-hosted affiliate-link health monitor."""

__version__ = "0.2.0"
