"""Recognises the sorts, filters, searches and pagers of a page, and the steps that test each."""
