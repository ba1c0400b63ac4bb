"""Running annotation tools: pulling from Label Studio and doccano, and pushing to Label Studio."""
