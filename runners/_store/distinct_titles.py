"""Tells apart different problems that have one title."""

from pathlib import Path


def title_prefixes(sources: dict[str, str]) -> dict[str, str]:
    """From the source of each digest: the fewest folders that tell it apart, or else the digest."""
    if len(sources) == 1:
        return dict.fromkeys(sources, "")
    folders = {digest: _folders(Path(source)) for digest, source in sources.items()}
    for depth in range(1, max(map(len, folders.values())) + 1):
        prefixes = {d: "".join(f"{p}/" for p in parts[-depth:]) for d, parts in folders.items()}
        if len(set(prefixes.values())) == len(sources):
            return prefixes
    return {digest: f"{digest[:6]}/" for digest in sources}


def without_prefix(title: str) -> str:
    return title.rpartition("/")[2]


def _folders(file: Path) -> list[str]:
    return [part for part in file.parent.parts if part not in (file.anchor, "..")]
