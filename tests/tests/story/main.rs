//! The product's behaviour from outside, a file for each area.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod agents;
mod backups;
mod boundaries;
mod changes;
mod checkpoints;
mod crashes;
mod full_disk;
mod history;
mod library;
mod limits;
mod logins;
mod operations;
mod outside;
mod people;
mod plans;
mod reviews;
mod roles;
mod rough_clients;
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
