"""Keeps each version of a pack: its files, and a manifest that names them, all stored once by their digests."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from epicrisis.audit.hashes import digest_of


class Snapshot(NamedTuple):
    manifest: str  # the digest of a JSON object that gives each path's digest
    contents: Mapping[str, bytes]  # by digest, the manifest's own among them


def snapshot_of(files: Mapping[str, bytes]) -> Snapshot:
    digests = {path: digest_of(content) for path, content in files.items()}
    manifest = json.dumps(digests, sort_keys=True).encode()
    contents = {digests[path]: content for path, content in files.items()}
    return Snapshot(digest_of(manifest), contents | {digest_of(manifest): manifest})
