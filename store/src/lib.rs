//! What is true in countersign.
