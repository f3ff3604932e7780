"""Brokenly, a self-hosted affiliate-link health monitor."""

__version__ = "0.1.0"
