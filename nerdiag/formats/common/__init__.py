"""What several formats share: JSON, XML and table input, tags, offsets, and lists of losses."""
