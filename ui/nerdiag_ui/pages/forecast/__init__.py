"""The Forecast page: scores that have not been measured yet, and what more annotation would bring."""

from nerdiag_ui.pages.forecast.page import ForecastPage

PAGE = ForecastPage
