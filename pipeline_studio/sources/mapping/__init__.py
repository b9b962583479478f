"""From any record to the job shape: which field is which, and how its values are written."""
