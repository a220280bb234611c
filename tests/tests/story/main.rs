//! The product's behaviour from outside, a file for each area.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod agents;
mod boundaries;
mod changes;
mod checkpoints;
mod crashes;
mod full_disk;
mod library;
mod limits;
mod operations;
mod outside;
mod people;
mod plans;
mod reviews;
mod roles;
mod runs;
mod safety;
mod screens;
mod sessions;
mod settings;
mod terminals;
mod turns;
mod two_people;
mod two_screens;
mod workspaces;
