"""The job shape, and the readers of dates, places and employment types."""
