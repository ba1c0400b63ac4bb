"""A text with lanes of spans under its lines. Pages use `view.TextView` and `lanes.Lane`."""
