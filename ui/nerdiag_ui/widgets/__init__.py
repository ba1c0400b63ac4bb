"""Widgets that pages share. They take plain data and know no page."""
