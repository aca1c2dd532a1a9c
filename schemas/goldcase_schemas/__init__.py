"""What valid data is: vocabularies, case fields, lanes and table schemas."""
