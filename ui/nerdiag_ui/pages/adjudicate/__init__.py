"""Settling sites, and proposed fixes, from the keyboard."""

from nerdiag_ui.pages.adjudicate.page import AdjudicatePage

PAGE = AdjudicatePage
