"""Health records: FHIR R4 in and out, and what CDS Hooks sends and shows. Nothing here reaches a network."""
