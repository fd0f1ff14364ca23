"""What a finding rests on."""

from enum import StrEnum


class Evidence(StrEnum):
    GUIDELINE = "guideline"
    PUBLISHED = "published"
    VALIDATED = "validated"
    LOCAL = "local"
    SIMULATED = "simulated"
