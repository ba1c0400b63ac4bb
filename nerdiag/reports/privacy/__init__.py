"""Reports that may leave the team: without the annotators' names, or without the documents' words."""

from nerdiag.reports.privacy.redaction import redacted
from nerdiag.reports.privacy.stand_ins import Privacy

__all__ = ["Privacy", "redacted"]
