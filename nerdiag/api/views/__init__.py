"""What the window shows beyond a command's result: one module for each of its pages."""
