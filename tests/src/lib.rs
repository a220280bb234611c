//! Drives the countersign binary as its users do.
