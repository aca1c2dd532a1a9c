"""Read JSON Lines and JSON documents."""
