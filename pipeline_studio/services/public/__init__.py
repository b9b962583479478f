"""What a public built-in index serves to anyone: search, feeds and a sitemap."""
