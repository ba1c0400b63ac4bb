"""What every layer shares: errors, notices, progress, wording and safe writing. Standard library only."""
