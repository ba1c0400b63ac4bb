"""How the application looks: colours, the style sheet and the line icons."""
