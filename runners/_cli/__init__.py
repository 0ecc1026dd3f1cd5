"""What the commands share: exit statuses, error messages and common options."""
