//! What acts in countersign: the SSH server, the sessions' tasks, the agent and its tools.

pub mod model;

pub mod sandbox;

pub mod tool;

pub mod vcs;
