"""Tells apart different problems that have one title."""

import os
from pathlib import Path


def title_prefixes(sources: dict[str, str]) -> dict[str, str]:
    """From the source of each digest: the fewest folders that tell it apart, or else the digest."""
    if len(sources) == 1:
        return dict.fromkeys(sources, "")
    folders = {
        digest: Path(source).parts[1 : None if os.path.isdir(source) else -1]
        for digest, source in sources.items()
    }
    for depth in range(1, max(map(len, folders.values())) + 1):
        prefixes = {d: "".join(f"{p}/" for p in parts[-depth:]) for d, parts in folders.items()}
        if len(set(prefixes.values())) == len(sources):
            return prefixes
    return {digest: f"{digest[:6]}/" for digest in sources}
