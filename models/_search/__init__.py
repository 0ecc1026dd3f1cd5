"""Models that search or construct directly. The catalog scans this package."""
