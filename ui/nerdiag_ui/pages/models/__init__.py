"""The Models page: systems scored against gold."""

from nerdiag_ui.pages.models.page import ModelsPage

PAGE = ModelsPage
