"""What z3 can prove of a pack. Only this package needs the `proofs` extra."""
