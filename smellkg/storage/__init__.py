"""What a collection keeps on disk: the database, the files, and their upkeep."""
