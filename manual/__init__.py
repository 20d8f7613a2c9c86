"""Writes the manual's pages for Sphinx, from the guides, the headers and the Python module."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
