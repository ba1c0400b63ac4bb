"""The pages, in the sidebar's order. Each is imported on its first visit."""

HOME = "overview"
PAGES = (HOME, "agreement", "disagreements", "adjudicate", "audit", "models", "forecast", "changes")
