"""The project file in the window: taking steps, revising the inputs, merging and exporting gold."""
