"""The run record, the folder that stores it, and whether records agree."""
