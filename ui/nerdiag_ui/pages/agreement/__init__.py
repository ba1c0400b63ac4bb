"""The Agreement page: the figure, broken down by pair, label, measure, person and document."""

from nerdiag_ui.pages.agreement.page import AgreementPage

PAGE = AgreementPage
