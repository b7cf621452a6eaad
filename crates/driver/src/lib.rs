//! `dinoc`: projects, the cache, linking and the command line. The stages leave all files and processes to it.
//!
//! A tool starts with [`project::Project::load`], and asks its questions of a [`session::Session`].

pub mod build;
pub mod builtins;
mod cache;
pub mod cli;
pub mod commands;
pub mod crash;
pub mod debug_sources;
mod digest;
mod encoding;
pub mod inputs;
pub mod link;
pub mod modules;
mod output;
mod parallel;
pub mod project;
mod rebuilding;
pub mod report;
pub mod runner;
pub mod session;
pub mod terminal;
pub mod testing;
pub mod timings;
mod toolchain;
