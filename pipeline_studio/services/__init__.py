"""What a user can do, written once for the dashboard, the API and the commands."""
