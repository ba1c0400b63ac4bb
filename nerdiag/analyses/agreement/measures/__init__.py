"""The formulas: pair F1 and kappa, nominal and unitizing alpha, and gamma with its alignment."""
