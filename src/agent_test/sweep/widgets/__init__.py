"""Tests the sorts, filters, searches and pagers of a page."""
