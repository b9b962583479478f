"""What each page shows, and only that: the database does the paging and counting."""
