//! The plan: Markdown in, manifest out.
