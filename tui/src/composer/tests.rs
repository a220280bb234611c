//! Reading what is typed.
