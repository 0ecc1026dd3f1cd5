"""What lies behind `runners.api`."""
