//! What a person sees in countersign.
