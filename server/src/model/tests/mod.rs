//! The client against a scripted server on loopback.

mod failures;
mod histories;
mod mock;
mod round_trips;
mod settings;
mod streams;
