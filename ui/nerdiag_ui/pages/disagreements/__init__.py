"""The Disagreements page: every site in its context, and the questions that recur."""

from nerdiag_ui.pages.disagreements.page import DisagreementsPage

PAGE = DisagreementsPage
