"""Evidence that a problem has no tour. docs/certificates.md defines the format.

The modules here find and write evidence. `verifier` checks it, and shares no code with them.
"""
