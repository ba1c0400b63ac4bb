"""What more annotation would bring: the CPU tagger's learning curve."""
