"""The project's log: every step ever taken, and the decisions in force."""

from functools import partial

from PySide6.QtWidgets import QTabWidget

from nerdiag.api.adjudication import read_log
from nerdiag.reports import model
from nerdiag_ui.export.handouts import export_log
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.widgets.dialog import ActionDialog
from nerdiag_ui.widgets.parts import Elided, button, column, panel
from nerdiag_ui.widgets.table import TableWidget


def show_log(controller: ProjectController) -> None:
    project, tabs = controller.project, QTabWidget()
    sheet = ActionDialog(controller.window, controller.worker, "Log")

    def export() -> None:
        sheet.accept()
        export_log(controller)

    extra = (button("Export the log…", export),)
    sheet.lay_out(Elided(str(project.path), "muted"), (tabs, 1), size=(1040, 580), extra=extra)

    def show(report: model.Report) -> None:
        for section in report.sections:
            for block in section.blocks:
                if isinstance(block, model.Paragraph):
                    sheet.heading.setText(block.text)
                elif isinstance(block, model.Table):
                    table = TableWidget(controller.context.worker, block.title, stretch="description")
                    latest_first = block.frame.iloc[::-1] if section.key == "steps" else block.frame
                    table.set_frame(latest_first, block.columns)
                    tabs.addTab(panel(column(table, margin=6)), section.title)

    sheet.work_out("Reading the log", partial(read_log, controller.session.inputs, controller.blind), show)
    sheet.open()
