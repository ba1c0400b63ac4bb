"""The Audit page: findings, statistics and the tools that prepare a dataset for training."""

from nerdiag_ui.pages.audit.page import AuditPage

PAGE = AuditPage
