"""How well annotators agree: F1, kappas, alphas and gamma, with intervals."""
