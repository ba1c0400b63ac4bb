"""The pane that shows the start of a report."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from nerdiag_ui.worker.report_preview import CHART_WIDTH, Sketch


class ReportPreview(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview")
        self.setOpenLinks(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(22)

    def show_sketch(self, made: Sketch) -> None:
        self.clear()
        self.setStyleSheet(
            f"QTextBrowser {{ background: {made.colors.paper}; color: {made.colors.ink}; "
            f"border: 1px solid {made.colors.rule}; border-radius: 8px }}"
        )
        pixels = round(CHART_WIDTH * self.devicePixelRatioF())
        for number, png in enumerate(made.pictures):
            image = QImage.fromData(png).scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
            self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"c{number}"), image)
        self.setHtml(made.markup)
